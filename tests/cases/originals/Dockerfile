FROM node:20-slim AS assets
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci
COPY web/ web/
RUN npm run build

FROM python:3.11-slim AS builder
WORKDIR /app
ENV PYTHONDONTWRITEBYTECODE=1
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        build-essential \
        libpq-dev \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt .
RUN pip wheel --wheel-dir /wheels -r requirements.txt

FROM python:3.11-slim AS runtime
WORKDIR /app
ENV PYTHONDONTWRITEBYTECODE=1
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libpq5 \
        procps \
        vim \
    && rm -rf /var/lib/apt/lists/*

# Install from the wheels so no compiler ends up in the image.
COPY --from=builder /wheels /wheels
RUN pip install --no-cache-dir /wheels/*

COPY --from=assets /app/dist static/
COPY src/ src/

EXPOSE 8000
CMD ["gunicorn", "src.wsgi:app", "--bind", ":8000"]
