apiVersion: v2
name: cardtable
description: A stateless referee for Spades and Stortok, over gRPC and REST, on Redis.
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
