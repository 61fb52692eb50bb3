# Joins the results of shards-job.yaml, once that is complete. This Job succeeds only if the sides match.
apiVersion: batch/v1
kind: Job
metadata:
  name: pgcmp-merge
spec:
  backoffLimit: 0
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
          # Each run is merged once, so that an earlier one cannot pass for one that has not started.
          command:
            - sh
            - -c
            - |
              read -r run < unmerged && rm unmerged
              exec pgcmp merge "${run:-none}"-*.jsonl -o pgcmp.out --summary summary.json --html report.html
