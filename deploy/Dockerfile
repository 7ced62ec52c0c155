# From the repository's root: docker build -f deploy/Dockerfile -t cardtable .
# Add --target server for an image that has only `cardtable serve`.
# The base needs a shell and Python 3.11 to 3.14, with venv.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS runtime
ENV PATH=/opt/cardtable/bin:/usr/local/bin:/usr/bin:/bin \
    HOME=/tmp \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/tmp/kernels \
    CARDTABLE_HOST=::
# Without Redis, games are kept here, in cardtable.db.
RUN mkdir -m 775 /data && chown 65532:0 /data
VOLUME /data
WORKDIR /data
USER 65532:65532
EXPOSE 8080 50051
ENTRYPOINT ["cardtable-entrypoint"]
CMD ["serve"]

FROM ${BASE} AS build-server
# "search,otel" adds Numba and the search bots.
ARG EXTRAS=otel
COPY . /src
RUN sh /src/deploy/install.sh "/src/service[${EXTRAS}]"

FROM runtime AS server
COPY --from=build-server /opt/cardtable /opt/cardtable

FROM ${BASE} AS build
# "otel" alone leaves out Numba and the search bots.
ARG EXTRAS=search,otel
COPY . /src
RUN sh /src/deploy/install.sh "/src[${EXTRAS}]"

# The last stage is the one built by default.
FROM runtime AS full
COPY --from=build /opt/cardtable /opt/cardtable
