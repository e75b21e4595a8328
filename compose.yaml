services:
  experiment:
    image: offramp
    pull_policy: build
    build:
      context: .
      dockerfile: docker/Dockerfile
      network: ${OFFRAMP_BUILD_NETWORK:-default}
      args: [BASE_IMAGE, TORCH_INDEX]
    # The entrypoint drops to the owner of ./results before offramp starts.
    user: root
    init: true
    network_mode: none
    environment:
      EDGECLOUDSIM_HOME: ${EDGECLOUDSIM_HOME:+/edgecloudsim}
      OFFRAMP_OWNER_OF: /checkout/compose.yaml
      TINI_KILL_PROCESS_GROUP: "1"
      COLUMNS: "120"
    volumes:
      - ./results:/work/results
      - ./compose.yaml:/checkout/compose.yaml:ro
      - type: bind
        source: ${EDGECLOUDSIM_HOME:-./docker}
        target: /edgecloudsim
        read_only: true
        bind: {create_host_path: false}
