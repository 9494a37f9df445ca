{{ include "arrowfeed.service" (dict "root" . "selector" (include "arrowfeed.workerLabels" .)) }}
