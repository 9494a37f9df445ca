package jet

import (
	"errors"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Denied returns those of some subjects, which may have wildcards, that the connection may not publish to.
// It changes nothing: its messages have no reply subject and name no real consumer, and a stream refuses them for their header.
func Denied(conn *nats.Conn, patterns ...string) (denied []string, err error) {
	probing.Lock()
	defer probing.Unlock()
	for _, pattern := range patterns {
		probe := nats.NewMsg(strings.NewReplacer(">", "_check._check", "*", "_check").Replace(pattern))
		probe.Header.Set(jetstream.ExpectedStreamHeader, "_check")
		if err := errors.Join(conn.PublishMsg(probe), conn.Flush()); err != nil {
			return nil, err
		}
		if last := conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) && strings.Contains(last.Error(), `"`+probe.Subject+`"`) {
			denied = append(denied, pattern)
		}
	}
	return denied, nil
}

// probing keeps one probe's refusal from hiding another's, since a connection remembers only its last.
var probing sync.Mutex
