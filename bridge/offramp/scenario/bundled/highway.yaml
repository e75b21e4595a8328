# Divisible tasks on a two-way highway, with controls and a cost of delay and energy.
#
# The values are ours, and typical of the literature. docs/resources.md has the model.
vehicles: 20
service_vehicles: 0
task_probability: 1
slots: 100
slot_s: 0.5
divisible: true
discipline: shared
late: finish
road:
  length_m: 2000
  rsus: 4
  rsu_y_m: -10
  segment_speeds_kmh: [60]
  speed_factor: [1, 2]
  lanes_y_m: [-6, -2, 2, 6]
  two_way: true
radio:
  power_w: 0.1995262314969  # 23 dBm
  noise_w_per_hz: 3.162277660168e-20  # -165 dBm/Hz
  v2i:
    bandwidth_hz: 5e6
    sharing: live
    channels: 5  # used with `sharing: channels`
    path_loss: tr36885-v2i
    fading: rayleigh
  # The next three are unused with no helpers.
  carrier_hz: 5.9e9
  v2v: {bandwidth_hz: 10e6, path_loss: tr37885-highway}
  v2v_range_m: 500
man: {rate_bps: 1e9, latency_s: 0.01, power_w: 10}
wan: {rate_bps: 50e6, latency_s: 0.15}  # unused with no cloud
cloud: null
edge: {gips: 10, power_w: 40}
service: null
local: {gips: 1, discipline: fifo, kappa: 1e-27}
applications:
  task:
    input_kb: [25, 125]  # 0.2 to 1 Mbit
    cycles_per_bit: 1000
    deadline_s: 0.5
objective: {delay: 0.5, vehicle_energy: 0.5, late: 0.5, failed: 1}
