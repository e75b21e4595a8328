services:
  experiment: &experiment
    image: offramp
    pull_policy: build
    build: &build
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
      - &results ./results:/work/results
      - &checkout ./compose.yaml:/checkout/compose.yaml:ro
      - &edgecloudsim
        type: bind
        source: ${EDGECLOUDSIM_HOME:-./docker}
        target: /edgecloudsim
        read_only: true
        bind: {create_host_path: false}

  # `docker compose run --rm remote` evaluates an agent that runs in a container of its own.
  agent:
    profiles: [remote]
    image: offramp
    pull_policy: build
    build: *build
    command: [serve, "${OFFRAMP_AGENT:-greedy}", "--listen=unix:/run/offramp/policy.sock"]
    network_mode: none
    healthcheck:
      test: [CMD, test, -S, /run/offramp/policy.sock]
      interval: 1s
      retries: 60
    volumes:
      - &socket socket:/run/offramp
      - ./examples:/work/examples:ro

  remote:
    <<: *experiment
    profiles: [remote]
    command: [compare, three-tier, "grpc://unix:/run/offramp/policy.sock", randomss]
    depends_on:
      agent: {condition: service_healthy}
    volumes: [*results, *checkout, *edgecloudsim, *socket]

volumes:
  socket:
