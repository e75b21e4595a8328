# Whole tasks go to the cloud, an edge server or a service vehicle (Hu et al., 2026).
#
# A comment gives each value's source: paper, sample_app5 (EdgeCloudSim's), fitted (to put the
# load where the paper's headline figures lie) or ours.
vehicles: 20  # paper
service_vehicles: 7  # paper
task_probability: 1  # paper
slots: 160  # ours
slot_s: 0.5  # paper
divisible: false  # paper
discipline: shared  # sample_app5
road:
  length_m: 10000  # paper
  rsus: 10  # paper
  rsu_y_m: -10  # ours
  segment_speeds_kmh: [60, 40, 20, 40, 60, 60, 40, 20, 40, 60]  # paper, in a fitted order
  lanes_y_m: [0, 3.5]  # ours
radio:
  power_w: [1, 2]  # paper
  noise_w: 1e-3  # fitted
  v2i: {bandwidth_hz: 20e6, shared: true}  # fitted
  v2v: {bandwidth_hz: 10e6, shared: true}  # fitted
  v2v_range_m: 500  # fitted
man:
  rate_bps: 1e9  # sample_app5
  latency_s: 0.01  # sample_app5
  power_w: 10  # ours
wan:
  rate_bps: 50e6  # sample_app5
  latency_s: 0.15  # sample_app5
  power_w: 10  # ours
cloud: {gips: 150}  # fitted
edge:
  gips: 40  # fitted
  power_w: 40  # ours
service:
  gips: 15  # fitted
  power_w: 10  # ours
local: null  # paper
applications:
  navigation:
    input_kb: [900, 1100]  # fitted
    output_kb: [18, 22]  # sample_app5
    length_gi: [2.7, 3.3]  # sample_app5
    deadline_s: 0.5  # sample_app5
    sensitivity: 0.5  # sample_app5
    vm_share_pct: {cloud: 1.2, edge: 6, vehicle: 16}  # sample_app5; on vehicles, fitted
    tier_weights: [0.30, 0.35, 0.35]  # ours
    no_link_penalty: 0.4  # ours
  risk_assessment:
    input_kb: [1800, 2200]  # fitted
    output_kb: [18, 22]  # sample_app5
    length_gi: [9, 11]  # sample_app5
    deadline_s: 1.0  # sample_app5
    sensitivity: 0.8  # sample_app5
    vm_share_pct: {cloud: 4, edge: 20, vehicle: 50}  # sample_app5; on vehicles, fitted
    tier_weights: [0.30, 0.40, 0.30]  # ours
    no_link_penalty: 0.5  # ours
  infotainment:
    input_kb: [900, 1100]  # fitted
    output_kb: [72, 88]  # sample_app5
    length_gi: [18, 22]  # sample_app5
    deadline_s: 1.5  # sample_app5
    sensitivity: 0.25  # sample_app5
    vm_share_pct: {cloud: 8, edge: 40, vehicle: 100}  # sample_app5; on vehicles, fitted
    tier_weights: [0.40, 0.30, 0.30]  # ours
    no_link_penalty: 0.3  # ours
utility: {qoe_weight: 0.8, reference_j: 20}  # ours
selection:
  threshold: 0.7  # paper
  edge_weights: [0.7, 0.3]  # ours
  vehicle_weights: [0.5, 0.5]  # ours
  edge_distance_m: 1000  # ours
