<?xml version="1.0" encoding="UTF-8"?>

<!-- generated on 2027-01-02T13:18:12.020131+00:00 by Eclipse SUMO sumo 1.29.0
<sumoConfiguration xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/sumoConfiguration.xsd">

    <input>
        <net-file value="geo.net.xml"/>
        <route-files value="few.xml"/>
    </input>

    <output>
        <fcd-output value="sumo-geo.xml"/>
        <fcd-output.geo value="true"/>
    </output>

    <time>
        <end value="10"/>
    </time>

    <report>
        <xml-validation value="never"/>
        <xml-validation.net value="never"/>
        <xml-validation.routes value="never"/>
        <no-step-log value="true"/>
    </report>

</sumoConfiguration>
-->

<fcd-export xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/fcd_file.xsd">
    <timestep time="0.00"/>
    <timestep time="1.00"/>
    <timestep time="2.00">
        <vehicle id="a" x="13.379265" y="52.509996" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.89" pos="5.10" lane="A0B0_0" slope="0.00"/>
    </timestep>
    <timestep time="3.00">
        <vehicle id="a" x="13.379468" y="52.509999" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.79" pos="18.89" lane="A0B0_0" slope="0.00"/>
    </timestep>
    <timestep time="4.00">
        <vehicle id="a" x="13.379675" y="52.510002" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.01" pos="32.90" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="13.379163" y="52.510084" angle="0.00" type="DEFAULT_VEHTYPE" speed="13.03" pos="5.10" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="5.00">
        <vehicle id="a" x="13.379881" y="52.510004" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.98" pos="46.88" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="13.379159" y="52.510201" angle="0.00" type="DEFAULT_VEHTYPE" speed="13.01" pos="18.11" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="6.00">
        <vehicle id="a" x="13.380081" y="52.510007" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.59" pos="60.47" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="13.379155" y="52.510317" angle="0.00" type="DEFAULT_VEHTYPE" speed="12.96" pos="31.08" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="7.00">
        <vehicle id="a" x="13.380296" y="52.510010" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.61" pos="75.08" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="13.379151" y="52.510433" angle="0.00" type="DEFAULT_VEHTYPE" speed="12.95" pos="44.02" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="8.00">
        <vehicle id="a" x="13.380503" y="52.510013" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.03" pos="89.10" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="13.379146" y="52.510550" angle="0.00" type="DEFAULT_VEHTYPE" speed="13.01" pos="57.03" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="9.00">
        <vehicle id="a" x="13.380719" y="52.510016" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.72" pos="103.82" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="13.379142" y="52.510664" angle="0.00" type="DEFAULT_VEHTYPE" speed="12.67" pos="69.70" lane="A0A1_0" slope="0.00"/>
    </timestep>
</fcd-export>
