# Three-tier's tasks in a SUMO street grid, with unequal RSUs, gaps in coverage and fading.
#
# Neither paper has this scenario, so every change to three-tier is ours.
extends: three-tier
vehicles: 30
service_vehicles: 14
parked_vehicles: 6
road:
  trace: city.fcd.xml.gz
  rsu_radius_m: 280
  sites:
    - {x_m: 600, y_m: 400, radius_m: 330, cores: 2, power_w: 60}
    - {x_m: 200, y_m: 200}
    - {x_m: 200, y_m: 600}
    - {x_m: 1000, y_m: 200, vms: 2}
    - {x_m: 1000, y_m: 600}
    - {x_m: 600, y_m: 800, radius_m: 200, gips: 25, power_w: 25}
radio:
  v2i:
    fading: rayleigh
  v2v:
    fading: rayleigh
  v2v_range_m: 250
