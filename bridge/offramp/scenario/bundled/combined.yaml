# The three-tier road with divisible tasks, local execution, collaborators and batteries.
#
# Neither paper has this scenario, so every change to three-tier is ours.
extends: three-tier
vehicles: 30
divisible: true
local: {gips: 5, power_w: 10}
collaboration:
  threshold: 0.5
  battery_low: 0.2
  battery_high: 0.8
  idle_vehicles: false
  exclusive: false
battery: {start: [0.2, 1], capacity_j: 2000}
