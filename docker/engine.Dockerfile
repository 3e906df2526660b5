# OpenSearch with the ingest plugin. From the top of the checkout:
#
#   docker build -f docker/engine.Dockerfile --build-arg OPENSEARCH=3.5.0 -t tagwright-engine .
ARG OPENSEARCH=3.5.0
FROM opensearchproject/opensearch:${OPENSEARCH} AS engine

FROM python:3.11-slim AS build
COPY . /source
RUN pip install --no-cache-dir /source
RUN --mount=from=engine,source=/usr/share/opensearch,target=/engine tagwright plugin /engine --out /tagwright.zip

FROM engine
RUN --mount=from=build,source=/tagwright.zip,target=/tmp/tagwright.zip \
    bin/opensearch-plugin install --batch file:///tmp/tagwright.zip
