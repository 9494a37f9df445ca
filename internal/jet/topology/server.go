package topology

import (
	"fmt"
	"slices"

	"arrowfeed/internal/config"
)

// checkServer refuses a server that is known to lose or double rows. It returns a risk that the configuration accepts.
func checkServer(version string, clustered bool, cfg config.NATS) (risk string, err error) {
	const losesRows = "the NATS cluster runs version %s, and clusters older than 2.12.15 can lose acknowledged rows"
	switch {
	case olderThan(version, 2, 11, 0):
		return "", fmt.Errorf("the NATS server is version %s, which lets racing writes past the fence; upgrade it to 2.11 or newer", version)
	case !clustered || !olderThan(version, 2, 12, 15):
		return "", nil
	case cfg.AllowOldCluster:
		return fmt.Sprintf(losesRows+"; upgrade it", version), nil
	}
	return "", fmt.Errorf(losesRows+"; upgrade it, or accept the risk with nats.allow_old_cluster: true", version)
}

func olderThan(version string, oldest ...int) bool {
	var major, minor, patch int
	_, err := fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch)
	return err == nil && slices.Compare([]int{major, minor, patch}, oldest) < 0
}
