package topology

import (
	"testing"

	"arrowfeed/internal/config"
)

func TestServerVersions(t *testing.T) {
	for _, tt := range []struct {
		version                            string
		clustered, allowed, risky, refused bool
	}{
		{version: "2.10.29", allowed: true, refused: true},
		{version: "2.11.0"},
		{version: "2.11.17", clustered: true, refused: true},
		{version: "2.12.4", clustered: true, refused: true},
		{version: "2.12.14-RC.1", clustered: true, refused: true},
		{version: "2.12.4", clustered: true, allowed: true, risky: true},
		{version: "2.12.15", clustered: true},
		{version: "3.0.0", clustered: true},
	} {
		risk, err := checkServer(tt.version, tt.clustered, config.NATS{AllowOldCluster: tt.allowed})
		if (risk != "") != tt.risky || (err != nil) != tt.refused {
			t.Errorf("%+v: got %q, %v", tt, risk, err)
		}
	}
}
