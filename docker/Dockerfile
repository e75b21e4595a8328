# offramp with a JDK that loads any EdgeCloudSim build. EdgeCloudSim itself is not in the image.
ARG BASE_IMAGE=python:3.14-slim-trixie
FROM ${BASE_IMAGE}

RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-25-jdk-headless \
    && rm -rf /var/lib/apt/lists/*

# An index with CPU builds of torch. Empty means pip's usual index, whose build is much larger.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/offramp/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY constraints.txt /src/
RUN python3 -m venv /opt/offramp \
    && pip install -c /src/constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch

COPY pyproject.toml README.md LICENSE /src/
COPY java_ext /src/java_ext
COPY bridge /src/bridge
COPY agents /src/agents
COPY proto /src/proto
COPY experiments /src/experiments
RUN pip install -c /src/constraints.txt '/src[baselines]' \
    && useradd --uid 1000 --no-create-home offramp \
    && install -d -o offramp -g offramp /work /work/results /run/offramp

# A container starts with no cache of its own, so short runs compile the usual loops into the image.
ENV XDG_CACHE_HOME=/var/cache/user
RUN cd "$(mktemp -d)" \
    && offramp compare three-tier candidate-ppo:pretrained greedy randomss \
        mappo,episodes=2,envs=2 madrlss,episodes=2,envs=2 --set slots=4 --episodes 2 --jobs 1 \
    && offramp compare partial candidate-ppo:pretrained grid equal-finish \
        ddqn,episodes=2,envs=2 --set slots=4 --episodes 2 --jobs 1 \
    && offramp compare highway myopic edge random --set slots=4 --episodes 2 --jobs 1 \
    && rm -r "$PWD" \
    && chmod -R a+rwX "$XDG_CACHE_HOME"
COPY docker/entrypoint /usr/local/bin/entrypoint

ENV HOME=/tmp/home PYTHONUNBUFFERED=1
USER offramp
WORKDIR /work
ENTRYPOINT ["entrypoint"]
CMD ["run"]
