# Where the values of the bundled scenarios come from. A section's source holds for all its keys, and
# a scenario inherits the sources of the one that it extends.
#
# `sample_app5` is EdgeCloudSim's. `fitted` puts the load where the paper's headline figures lie.

three-tier:
  paper:
    - vehicles
    - service_vehicles
    - task_probability
    - slot_s
    - divisible
    - road.length_m
    - road.rsus
    - radio.power_w
    - local
    - selection.threshold
  ours:
    - slots
    - road.rsu_y_m
    - road.lanes_y_m
    - man.power_w
    - wan.power_w
    - edge.power_w
    - service.power_w
    - applications.navigation.tier_weights
    - applications.navigation.no_link_penalty
    - applications.risk_assessment.tier_weights
    - applications.risk_assessment.no_link_penalty
    - applications.infotainment.tier_weights
    - applications.infotainment.no_link_penalty
    - utility
    - selection.edge_weights
    - selection.vehicle_weights
    - selection.edge_distance_m
  sample_app5:
    - discipline
    - man.rate_bps
    - man.latency_s
    - wan.rate_bps
    - wan.latency_s
    - applications.navigation.output_kb
    - applications.navigation.length_gi
    - applications.navigation.deadline_s
    - applications.navigation.sensitivity
    - applications.risk_assessment.output_kb
    - applications.risk_assessment.length_gi
    - applications.risk_assessment.deadline_s
    - applications.risk_assessment.sensitivity
    - applications.infotainment.output_kb
    - applications.infotainment.length_gi
    - applications.infotainment.deadline_s
    - applications.infotainment.sensitivity
  paper, in a fitted order:
    - road.segment_speeds_kmh
  fitted:
    - radio.noise_w
    - radio.v2i
    - radio.v2v
    - radio.v2v_range_m
    - cloud
    - edge.gips
    - service.gips
    - applications.navigation.input_kb
    - applications.risk_assessment.input_kb
    - applications.infotainment.input_kb
  sample_app5; on vehicles, fitted:
    - applications.navigation.vm_share_pct
    - applications.risk_assessment.vm_share_pct
    - applications.infotainment.vm_share_pct

partial:
  paper:
    - vehicles
    - service_vehicles
    - slots
    - divisible
    - road.length_m
    - road.rsus
    - road.rsu_y_m
    - road.segment_speeds_kmh
    - road.speed_factor
    - road.lanes_y_m
    - road.lane_width_m
    - radio.v2i.bandwidth_hz
    - radio.v2i.shared
    - radio.v2i.path_loss.distance
    - radio.v2v.bandwidth_hz
    - radio.v2v.shared
    - radio.v2v.path_loss
    - radio.v2v_range_m
    - cloud
    - edge
    - service
    - local
    - applications.task.input_kb
    - applications.task.length_gi
    - applications.task.deadline_s
    - collaboration.battery_low
    - collaboration.battery_high
    - collaboration.idle_vehicles
    - collaboration.exclusive
  ours:
    - task_probability
    - slot_s
    - discipline
    - radio.power_w
    - radio.noise_w
    - collaboration.threshold
    - battery
    - selection
  paper, read in km:
    - radio.v2i.path_loss
  unused with one RSU:
    - man
  unused with no cloud:
    - wan

combined:
  ours:
    - vehicles
    - divisible
    - local
    - collaboration
    - battery

city:
  ours:
    - vehicles
    - service_vehicles
    - radio.v2v_range_m
    - parked_vehicles
    - road.trace
    - road.rsu_radius_m
    - road.sites
    - radio.v2i.fading
    - radio.v2v.fading

highway:
  ours:
    - vehicles
    - service_vehicles
    - task_probability
    - slots
    - slot_s
    - divisible
    - discipline
    - late
    - road
    - radio
    - man
    - cloud
    - edge
    - service
    - local
    - applications
    - objective
  3GPP TR 36.885:
    - radio.v2i.path_loss
  unused with no helpers:
    - radio.carrier_hz
    - radio.v2v
    - radio.v2v_range_m
  unused with no cloud:
    - wan
