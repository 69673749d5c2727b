FROM python:3.15-slim
COPY pyproject.toml README.md LICENSE /src/
COPY app /src/app
COPY cypher /src/cypher
COPY loaders /src/loaders
RUN pip install --no-cache-dir '/src[dask]' && rm -r /src && mkdir -m 1777 /cache /data
ENV XDG_CACHE_HOME=/cache NUMBA_CACHE_DIR=/cache/numba HOME=/tmp
USER 1000
WORKDIR /data
ENTRYPOINT ["netmark"]
