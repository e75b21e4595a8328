<?xml version="1.0" encoding="UTF-8"?>

<!-- generated on 2027-01-02T13:18:11.347532+00:00 by Eclipse SUMO sumo 1.29.0
<sumoConfiguration xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/sumoConfiguration.xsd">

    <input>
        <net-file value="city.net.xml"/>
        <route-files value="few.xml"/>
    </input>

    <output>
        <fcd-output value="sumo.xml"/>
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
        <vehicle id="a" x="8.30" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.89" pos="5.10" lane="A0B0_0" slope="0.00"/>
    </timestep>
    <timestep time="3.00">
        <vehicle id="a" x="22.09" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.79" pos="18.89" lane="A0B0_0" slope="0.00"/>
    </timestep>
    <timestep time="4.00">
        <vehicle id="a" x="36.10" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.01" pos="32.90" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="1.60" y="8.30" angle="0.00" type="DEFAULT_VEHTYPE" speed="13.03" pos="5.10" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="5.00">
        <vehicle id="a" x="50.08" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.98" pos="46.88" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="1.60" y="21.31" angle="0.00" type="DEFAULT_VEHTYPE" speed="13.01" pos="18.11" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="6.00">
        <vehicle id="a" x="63.67" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="13.59" pos="60.47" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="1.60" y="34.28" angle="0.00" type="DEFAULT_VEHTYPE" speed="12.96" pos="31.08" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="7.00">
        <vehicle id="a" x="78.28" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.61" pos="75.08" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="1.60" y="47.22" angle="0.00" type="DEFAULT_VEHTYPE" speed="12.95" pos="44.02" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="8.00">
        <vehicle id="a" x="92.30" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.03" pos="89.10" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="1.60" y="60.23" angle="0.00" type="DEFAULT_VEHTYPE" speed="13.01" pos="57.03" lane="A0A1_0" slope="0.00"/>
    </timestep>
    <timestep time="9.00">
        <vehicle id="a" x="107.02" y="-1.60" angle="90.00" type="DEFAULT_VEHTYPE" speed="14.72" pos="103.82" lane="A0B0_0" slope="0.00"/>
        <vehicle id="b" x="1.60" y="72.90" angle="0.00" type="DEFAULT_VEHTYPE" speed="12.67" pos="69.70" lane="A0A1_0" slope="0.00"/>
    </timestep>
</fcd-export>
