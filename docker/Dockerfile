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
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/tagwright

ENTRYPOINT ["tagwright"]
CMD ["--help"]
