apiVersion: v2
name: cardtable-tournament
description: A bot tournament, played in shards by an Indexed Job.
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
