# Tasks split among their own vehicle, one MEC server and one collaborating vehicle.
#
# A comment gives each value's source: paper or ours.
vehicles: 30  # paper
service_vehicles: 0  # paper
task_probability: 0.5  # ours
slots: 50  # paper
slot_s: 1  # ours
divisible: true  # paper
discipline: reserved  # ours
road:
  length_m: 400  # paper
  rsus: 1  # paper
  rsu_y_m: 0  # paper
  segment_speeds_kmh: [36]  # paper
  speed_factor: [1, 2]  # paper
  lanes_y_m: [0]  # paper
  lane_width_m: 10  # paper
radio:
  power_w: 0.2  # ours
  noise_w: 1e-13  # ours
  v2i:
    bandwidth_hz: 15e6  # paper
    shared: false  # paper
    path_loss:  # paper, read in km
      at_reference_db: 100.7
      per_decade_db: 23.5
      reference_m: 1000
      distance: mean  # paper
  v2v:
    bandwidth_hz: 10e6  # paper
    shared: false  # paper
    path_loss: {at_reference_db: 63.3, per_decade_db: 17.7, reference_m: 1, distance: mean}  # paper
  v2v_range_m: 15  # paper
man: {rate_bps: 1e9, latency_s: 0.01}  # unused with one RSU
wan: {rate_bps: 50e6, latency_s: 0.15}  # unused with no cloud
cloud: null  # paper
edge: {gips: 10}  # paper
service: null  # paper
local: {gips: [0.5, 1]}  # paper
applications:
  task:
    input_kb: [0, 1000]  # paper
    length_gi: [0.001, 1]  # paper
    deadline_s: [0, 1]  # paper
collaboration:
  threshold: 0.5  # ours
  battery_low: 0.2  # paper
  battery_high: 0.8  # paper
  idle_vehicles: true  # paper
  exclusive: true  # paper
battery: {start: [0, 1]}  # ours
selection: {candidates: 8}  # ours
