apiVersion: v2
name: sluice
description: An OpenAI-compatible proxy that keeps private text off the cloud, shared by many apps
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
