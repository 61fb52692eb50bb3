# A watcher. The Secret holds PGCMP_DSN1, PGCMP_DSN2 and SUBSCRIPTION:
#
#   kubectl create secret generic pgcmp-watch --from-env-file=watch.env
#   kubectl apply -f watch-deployment.yaml
#
# The last check runs in the same pod, since it asks through the state directory:
#
#   kubectl exec deployment/pgcmp-watch -c pgcmp -- pgcmp cutover --subscription NAME --state /var/lib/pgcmp/watch
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pgcmp-watch
spec:
  replicas: 1
  # Two at once would take two slots on each server.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: pgcmp-watch
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pgcmp-watch
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: pgcmp
          image: pgcmp
          imagePullPolicy: IfNotPresent
          args:
            - watch
            - --subscription=$(SUBSCRIPTION)
            - --state=/var/lib/pgcmp/watch
            - --max-age=7d
            - --summary=/var/lib/pgcmp/watch.json
            - --metrics=/var/lib/pgcmp/watch.prom
            - --html=/var/lib/pgcmp/watch.html
          envFrom:
            - secretRef:
                name: pgcmp-watch
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: state
              mountPath: /var/lib/pgcmp
            - name: scratch
              mountPath: /tmp
        # Serves watch.prom to Prometheus.
        - name: metrics
          image: prom/node-exporter
          imagePullPolicy: IfNotPresent
          args:
            - --collector.disable-defaults
            - --collector.textfile
            - --collector.textfile.directory=/var/lib/pgcmp
          ports:
            - name: metrics
              containerPort: 9100
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: state
              mountPath: /var/lib/pgcmp
              readOnly: true
      # Nothing has to outlast the pod: a proof ends with its slots.
      volumes:
        - name: state
          emptyDir: {}
        - name: scratch
          emptyDir: {}
