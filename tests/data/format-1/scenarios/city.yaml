format: 1
vehicles: 30
service_vehicles: 14
parked_vehicles: 6
parked_at_m: []
task_probability: 1
slots: 160
slot_s: 0.5
arrivals: together
slotted: false
application_mix: one
divisible: false
discipline: shared
timing: exact
road:
  trace: "/opt/venv/lib/python3.11/site-packages/offramp/scenarios/city.fcd.xml.gz"
  trace_start_s: null
  trace_gap_s: null
  trace_shuffle: true
  rsu_y_m: -10
  rsu_radius_m: 280
  sites:
    - {x_m: 600, y_m: 400, radius_m: 330, cores: 2, power_w: 60}
    - {x_m: 200, y_m: 200}
    - {x_m: 200, y_m: 600}
    - {x_m: 1000, y_m: 200, vms: 2}
    - {x_m: 1000, y_m: 600}
    - {x_m: 600, y_m: 800, radius_m: 200, gips: [25, 25], power_w: 25}
radio:
  power_w: [1, 2]
  noise_w: 0.001
  v2i:
    bandwidth_hz: 2e7
    shared: true
    path_loss: null
    fading: rayleigh
  v2v:
    bandwidth_hz: 1e7
    shared: true
    path_loss: null
    fading: rayleigh
  v2v_range_m: 250
man:
  rate_bps: 1e9
  latency_s: 0.01
  power_w: 10
wan:
  rate_bps: 5e7
  latency_s: 0.15
  power_w: 10
cloud:
  gips: 150
  vms: 1
  cores: 1
  power_w: 0
edge:
  gips: 40
  vms: 1
  cores: 1
  power_w: 40
service:
  gips: 15
  vms: 1
  cores: 1
  power_w: 10
local: null
applications:
  "navigation":
    input_kb: [900, 1100]
    output_kb: [18, 22]
    length_gi: [2.7, 3.3]
    deadline_s: 0.5
    interval_s: null
    sensitivity: 0.5
    vm_share_pct:
      cloud: 1.2
      edge: 6
      vehicle: 16
    tier_weights: [0.3, 0.35, 0.35]
    no_link_penalty: 0.4
  "risk_assessment":
    input_kb: [1800, 2200]
    output_kb: [18, 22]
    length_gi: [9, 11]
    deadline_s: 1
    interval_s: null
    sensitivity: 0.8
    vm_share_pct:
      cloud: 4
      edge: 20
      vehicle: 50
    tier_weights: [0.3, 0.4, 0.3]
    no_link_penalty: 0.5
  "infotainment":
    input_kb: [900, 1100]
    output_kb: [72, 88]
    length_gi: [18, 22]
    deadline_s: 1.5
    interval_s: null
    sensitivity: 0.25
    vm_share_pct:
      cloud: 8
      edge: 40
      vehicle: 100
    tier_weights: [0.4, 0.3, 0.3]
    no_link_penalty: 0.3
collaboration: null
battery:
  start: 1
  capacity_j: null
utility:
  qoe_weight: 0.8
  reference_j: 20
selection:
  threshold: 0.7
  edge_weights: [0.7, 0.3]
  vehicle_weights: [0.5, 0.5]
  edge_distance_m: 1000
  candidates: 16
