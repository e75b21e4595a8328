format: 1
vehicles: 30
service_vehicles: 0
parked_vehicles: 0
parked_at_m: []
task_probability: 0.5
slots: 50
slot_s: 1
arrivals: together
slotted: false
application_mix: one
divisible: true
discipline: reserved
timing: exact
road:
  length_m: 400
  segment_speeds_kmh: [36]
  speed_factor: [1, 2]
  lanes_y_m: [0]
  lane_width_m: 10
  trace: null
  rsus: 1
  rsu_y_m: 0
  rsu_radius_m: null
  sites: null
radio:
  power_w: 0.2
  noise_w: 1e-13
  v2i:
    bandwidth_hz: 1.5e7
    shared: false
    path_loss:
      at_reference_db: 100.7
      per_decade_db: 23.5
      reference_m: 1000
    fading: none
  v2v:
    bandwidth_hz: 1e7
    shared: false
    path_loss:
      at_reference_db: 63.3
      per_decade_db: 17.7
      reference_m: 1
    fading: none
  v2v_range_m: 15
man:
  rate_bps: 1e9
  latency_s: 0.01
  power_w: 0
wan:
  rate_bps: 5e7
  latency_s: 0.15
  power_w: 0
cloud: null
edge:
  gips: 10
  vms: 1
  cores: 1
  power_w: 0
service: null
local:
  gips: [0.5, 1]
  vms: 1
  cores: 1
  power_w: 0
applications:
  "task":
    input_kb: [0, 1000]
    output_kb: 0
    length_gi: [0.001, 1]
    deadline_s: [0, 1]
    interval_s: null
    sensitivity: 0
    vm_share_pct:
      cloud: 0
      edge: 0
      vehicle: 0
    tier_weights: [0.3333333333333333, 0.3333333333333333, 0.3333333333333333]
    no_link_penalty: 0
collaboration:
  threshold: 0.5
  battery_low: 0.2
  battery_high: 0.8
  idle_vehicles: true
  exclusive: true
battery:
  start: [0, 1]
  capacity_j: null
utility: null
selection:
  threshold: 0.7
  edge_weights: [0.7, 0.3]
  vehicle_weights: [0.5, 0.5]
  edge_distance_m: 1000
  candidates: 8
