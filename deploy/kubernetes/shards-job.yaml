# One comparison in four shards. Each pod's index is its shard; merge-job.yaml joins the results.
# The Secret "pgcmp" holds the keys dsn1 and dsn2. See docs/installing.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pgcmp-shards
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
---
# Gives the volume to pgcmp's user, since most ReadWriteMany volumes ignore fsGroup. It is a Job of its own so that
# the shards still start where a policy forbids root.
apiVersion: batch/v1
kind: Job
metadata:
  name: pgcmp-volume
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: pgcmp-shards
      containers:
        - name: chown
          image: pgcmp
          imagePullPolicy: IfNotPresent
          workingDir: /
          command: [chown, "10001:10001", /data]
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile:
              type: RuntimeDefault
            capabilities:
              drop: [ALL]
              add: [CHOWN]
          volumeMounts:
            - name: data
              mountPath: /data
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pgcmp-shards
spec:
  completionMode: Indexed
  # The number of shards. SHARDS below must be the same.
  completions: 4
  parallelism: 2
  backoffLimit: 8
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each new pod would open the others' files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: pgcmp-shards
        - name: tmp
          emptyDir: {}
      containers:
        - name: pgcmp
          image: pgcmp
          imagePullPolicy: IfNotPresent
          workingDir: /data
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
            limits:
              memory: 4Gi
          env:
            - name: SHARDS
              value: "4"
            # New for each Job, which keeps this run's files apart from earlier ones.
            - name: RUN
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
            - name: PGCMP_DSN1
              valueFrom:
                secretKeyRef: {name: pgcmp, key: dsn1}
            - name: PGCMP_DSN2
              valueFrom:
                secretKeyRef: {name: pgcmp, key: dsn2}
          # A shard that reached a verdict (0, 1 or 3) is done. Any other is tried again.
          command:
            - sh
            - -c
            - |
              timeout 300 sh -c 'until [ -w . ]; do sleep 1; done' ||
                { echo "user $(id -u) may not write to the volume; see the Job pgcmp-volume" >&2; exit 2; }
              echo "${RUN:?}" > unmerged || exit 2
              pgcmp "$@" --shard "$JOB_COMPLETION_INDEX/$SHARDS" --format jsonl -o "$RUN-$JOB_COMPLETION_INDEX.jsonl" &
              trap 'kill $!; wait; exit 2' TERM
              wait $!
              case $? in 0 | 1 | 3) exit 0 ;; *) exit 2 ;; esac
            - sh
          # What to compare.
          args: [--all]
