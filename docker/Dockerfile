# The HTTP API. Build it from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv && uv venv /opt/beliefgraph
COPY pyproject.toml README.md /source/
COPY beliefgraph /source/beliefgraph
RUN uv pip install --python /opt/beliefgraph --no-cache --compile-bytecode --torch-backend cpu /source

FROM python:3.12-slim
COPY --from=build /opt/beliefgraph /opt/beliefgraph
RUN useradd --create-home --uid 1000 beliefgraph && install -d -o beliefgraph /home/beliefgraph/.cache
USER beliefgraph
ENV PATH=/opt/beliefgraph/bin:$PATH
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health', timeout=8)"]
ENTRYPOINT ["beliefgraph"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
