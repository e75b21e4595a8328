# Whole tasks go to the cloud, an edge server or a service vehicle (Hu et al., 2026).
#
# ../sources.yaml says where each value comes from, and `offramp scenario three-tier` shows both.
vehicles: 20
service_vehicles: 7
task_probability: 1
slots: 160
slot_s: 0.5
divisible: false
discipline: shared
road:
  length_m: 10000
  rsus: 10
  rsu_y_m: -10
  segment_speeds_kmh: [60, 40, 20, 40, 60, 60, 40, 20, 40, 60]
  lanes_y_m: [0, 3.5]
radio:
  power_w: [1, 2]
  noise_w: 1e-3
  v2i: {bandwidth_hz: 20e6, shared: true}
  v2v: {bandwidth_hz: 10e6, shared: true}
  v2v_range_m: 500
man:
  rate_bps: 1e9
  latency_s: 0.01
  power_w: 10
wan:
  rate_bps: 50e6
  latency_s: 0.15
  power_w: 10
cloud: {gips: 150}
edge:
  gips: 40
  power_w: 40
service:
  gips: 15
  power_w: 10
local: null
applications:
  navigation:
    input_kb: [900, 1100]
    output_kb: [18, 22]
    length_gi: [2.7, 3.3]
    deadline_s: 0.5
    sensitivity: 0.5
    vm_share_pct: {cloud: 1.2, edge: 6, vehicle: 16}
    tier_weights: [0.30, 0.35, 0.35]
    no_link_penalty: 0.4
  risk_assessment:
    input_kb: [1800, 2200]
    output_kb: [18, 22]
    length_gi: [9, 11]
    deadline_s: 1.0
    sensitivity: 0.8
    vm_share_pct: {cloud: 4, edge: 20, vehicle: 50}
    tier_weights: [0.30, 0.40, 0.30]
    no_link_penalty: 0.5
  infotainment:
    input_kb: [900, 1100]
    output_kb: [72, 88]
    length_gi: [18, 22]
    deadline_s: 1.5
    sensitivity: 0.25
    vm_share_pct: {cloud: 8, edge: 40, vehicle: 100}
    tier_weights: [0.40, 0.30, 0.30]
    no_link_penalty: 0.3
utility: {qoe_weight: 0.8, reference_j: 20}
selection:
  threshold: 0.7
  edge_weights: [0.7, 0.3]
  vehicle_weights: [0.5, 0.5]
  edge_distance_m: 1000
