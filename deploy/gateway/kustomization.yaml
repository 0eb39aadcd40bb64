# Replicas that many clients share. Create the Secret `callsieve` first: see docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: callsieve
resources:
  - deployment.yaml
  - service.yaml
  - scaling.yaml
  - postgres.yaml
# Its name ends in a hash, so a change to the settings replaces the pods.
configMapGenerator:
  - name: callsieve
    files: [callsieve.yaml]
images:
  - name: callsieve
    newName: registry.example/callsieve # where you pushed the image
    newTag: 0.1.0
