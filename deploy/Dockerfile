# From the checkout's root: docker build -f deploy/Dockerfile -t whyreplace .
FROM python:3.11-slim-bookworm AS build
WORKDIR /build
RUN python3 -m venv /opt/whyreplace
COPY deploy/requirements.txt ./
RUN /opt/whyreplace/bin/pip install --no-cache-dir --no-deps --only-binary :all: -r requirements.txt
COPY pyproject.toml README.md app.yml ./
COPY bot bot
COPY rules rules
RUN /opt/whyreplace/bin/pip install --no-cache-dir --no-deps . && /opt/whyreplace/bin/pip check

FROM python:3.11-slim-bookworm
COPY --from=build /opt/whyreplace /opt/whyreplace
RUN install -d -m 700 -o 10001 -g 10001 /var/lib/whyreplace
ENV PATH=/opt/whyreplace/bin:$PATH WHYREPLACE_HOST=0.0.0.0 WHYREPLACE_PORT=8000 WHYREPLACE_DATA_DIR=/var/lib/whyreplace
USER 10001:10001
VOLUME /var/lib/whyreplace
EXPOSE 8000
HEALTHCHECK --start-period=40s CMD ["python3", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', os.environ['WHYREPLACE_PORT']); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["whyreplace"]
CMD ["serve"]
