apiVersion: v2
name: holdpoint
description: Make an AI agent wait for a person before it acts. Bring your own Postgres and NATS.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
