# Nightly audits. Give it the configuration, and any variables that dsn-env names:
#
#   kubectl create configmap pgcmp-audit --from-file=audit.yaml
#   kubectl create secret generic pgcmp-audit --from-env-file=environment
#   kubectl apply -f audit-cronjob.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pgcmp-history
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: pgcmp-audit
spec:
  schedule: "0 2 * * *"
  # In a zone with summer time, choose an hour that the clocks never skip, such as 04:15.
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      # Exits 1 and 3 are verdicts, and exit 2 may follow hours of reading: the Job fails, and is not run again.
      backoffLimit: 0
      activeDeadlineSeconds: 82800
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: pgcmp
              image: pgcmp
              imagePullPolicy: IfNotPresent
              args:
                - audit
                - --config=/etc/pgcmp/audit.yaml
                - --metrics=/var/lib/pgcmp/pgcmp.prom
                - --html=/var/lib/pgcmp/report.html
              envFrom:
                - secretRef:
                    name: pgcmp-audit
                    optional: true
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
                - name: config
                  mountPath: /etc/pgcmp
                  readOnly: true
                - name: history
                  mountPath: /var/lib/pgcmp
                - name: scratch
                  mountPath: /tmp
          volumes:
            - name: config
              configMap:
                name: pgcmp-audit
            - name: history
              persistentVolumeClaim:
                claimName: pgcmp-history
            - name: scratch
              emptyDir: {}
