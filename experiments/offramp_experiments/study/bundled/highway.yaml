# Cost, delay, energy and lateness on highway, under two radios, and what each control is worth.
# It has one training seed. For figures to publish, copy it and add `seeds: [0, 1, 2]`.
episodes: 30
experiments:
  - name: The strongest agents
    scenario: highway
    sweep: {radio.v2i.sharing: [live, channels]}
    agents: [candidate-ppo:pretrained, local-search, myopic]
  - name: By vehicles, live
    scenario: highway
    sweep: {vehicles: [10, 20, 30]}
    agents: &agents [mappo, myopic, greedy, edge]
  - name: By task size, live
    scenario: highway
    sweep: {applications.task.input_kb: [0.3 Mbit, 0.6 Mbit, 0.9 Mbit]}
    agents: *agents
  - name: By bandwidth, live
    scenario: highway
    sweep: {radio.v2i.bandwidth_hz: [2 MHz, 5 MHz, 10 MHz]}
    agents: *agents
  - name: Without each control, live
    scenario: highway
    agents:
      - myopic
      - "myopic,controls=[frequency, bandwidth, compute]"  # no power
      - "myopic,controls=[power, bandwidth, compute]"  # no frequency
      - "myopic,controls=[power, frequency, compute]"  # no bandwidth
      - "myopic,controls=[power, frequency, bandwidth]"  # no compute
      - "myopic,controls=[]"
  - name: By vehicles, channels
    scenario: highway
    set: {radio.v2i.sharing: channels}
    sweep: {vehicles: [10, 20, 30]}
    agents: *agents
  - name: By task size, channels
    scenario: highway
    set: {radio.v2i.sharing: channels}
    sweep: {applications.task.input_kb: [0.3 Mbit, 0.6 Mbit, 0.9 Mbit]}
    agents: *agents
  - name: By bandwidth, channels
    scenario: highway
    set: {radio.v2i.sharing: channels}
    sweep: {radio.v2i.bandwidth_hz: [2 MHz, 5 MHz, 10 MHz]}
    agents: *agents
  - name: Without each control, channels
    scenario: highway
    set: {radio.v2i.sharing: channels}
    agents:
      - myopic
      - "myopic,controls=[frequency, channel, compute]"  # no power
      - "myopic,controls=[power, channel, compute]"  # no frequency
      - "myopic,controls=[power, frequency, compute]"  # no channel
      - "myopic,controls=[power, frequency, channel]"  # no compute
      - "myopic,controls=[]"
