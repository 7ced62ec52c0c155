# From the repository's root: docker build -f deploy/Dockerfile -t cardtable:0.1.0 .
# The base needs a shell and Python 3.11 or later, with venv.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
# "otel" alone leaves out Numba and the search bots.
ARG EXTRAS=search,otel
COPY . /src
RUN python3 -m venv /opt/cardtable \
 && /opt/cardtable/bin/pip install --no-cache-dir --constraint /src/constraints.txt "/src[${EXTRAS}]" \
 && find /opt/cardtable -type d -name tests -prune -exec rm -r {} +
# Kernels compiled for this machine's processor would be compiled again on any other.
RUN mkdir /opt/cardtable/kernels \
 && NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/opt/cardtable/kernels \
    /opt/cardtable/bin/python -m cardtable.bots.warm_up \
 && install -m 755 /src/deploy/entrypoint.sh /opt/cardtable/bin/cardtable-entrypoint \
 && chmod -R a+rX /opt/cardtable

FROM ${BASE}
COPY --from=build /opt/cardtable /opt/cardtable
ENV PATH=/opt/cardtable/bin:/usr/local/bin:/usr/bin:/bin \
    HOME=/tmp \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/tmp/kernels \
    CARDTABLE_HOST=0.0.0.0
USER 65532:65532
EXPOSE 8080 50051
ENTRYPOINT ["cardtable-entrypoint"]
CMD ["serve"]
