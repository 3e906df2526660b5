# From the top of the checkout: docker build -f docker/Dockerfile -t tagwright .
FROM python:3.11-slim AS build
# `all` adds every method, and several gigabytes of PyTorch.
ARG EXTRAS=web,aws
RUN python -m venv /opt/tagwright
COPY . /source
RUN /opt/tagwright/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home tagwright
COPY --from=build /opt/tagwright /opt/tagwright
ENV PATH=/opt/tagwright/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/home/tagwright/.cache/numba
USER 10001
WORKDIR /home/tagwright

# Numba compiles on first use. Tagging the sample does that once here, instead of in every new container.
RUN tagwright tag /opt/tagwright/lib/python3.11/site-packages/tagwright/demo/sample.jsonl >/dev/null

ENTRYPOINT ["tagwright"]
CMD ["--help"]
