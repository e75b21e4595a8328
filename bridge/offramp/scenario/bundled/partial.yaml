# Tasks split among their own vehicle, one MEC server and one collaborating vehicle.
#
# ../sources.yaml says where each value comes from, and `offramp scenario partial` shows both.
vehicles: 30
service_vehicles: 0
task_probability: 0.5
slots: 50
slot_s: 1
divisible: true
discipline: reserved
road:
  length_m: 400
  rsus: 1
  rsu_y_m: 0
  segment_speeds_kmh: [36]
  speed_factor: [1, 2]
  lanes_y_m: [0]
  lane_width_m: 10
radio:
  power_w: 0.2
  noise_w: 1e-13
  v2i:
    bandwidth_hz: 15e6
    shared: false
    path_loss:
      at_reference_db: 100.7
      per_decade_db: 23.5
      reference_m: 1000
      distance: mean
  v2v:
    bandwidth_hz: 10e6
    shared: false
    path_loss: {at_reference_db: 63.3, per_decade_db: 17.7, reference_m: 1, distance: mean}
  v2v_range_m: 15
man: {rate_bps: 1e9, latency_s: 0.01}  # unused with one RSU
wan: {rate_bps: 50e6, latency_s: 0.15}  # unused with no cloud
cloud: null
edge: {gips: 10}
service: null
local: {gips: [0.5, 1]}
applications:
  task:
    input_kb: [0, 1000]
    length_gi: [0.001, 1]
    deadline_s: [0, 1]
collaboration:
  threshold: 0.5
  battery_low: 0.2
  battery_high: 0.8
  idle_vehicles: true
  exclusive: true
battery: {start: [0, 1]}
selection: {candidates: 8}
