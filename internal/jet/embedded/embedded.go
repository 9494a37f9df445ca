// Package embedded runs a JetStream server inside the process, on loopback.
package embedded

import (
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Start runs a server that keeps its streams in dir. It takes a free port unless options names one.
func Start(dir string, options *server.Options) (s *server.Server, stop func(), err error) {
	options.Host = "127.0.0.1"
	options.JetStream = true
	options.StoreDir = dir
	options.NoLog, options.NoSigs = true, true
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if s, err = server.NewServer(options); err != nil {
		return nil, nil, err
	}
	s.Start()
	stop = func() {
		s.Shutdown()
		s.WaitForShutdown()
	}
	if !s.ReadyForConnections(10 * time.Second) {
		stop()
		return nil, nil, errors.New("the embedded NATS server did not start; check that its port is free")
	}
	return s, stop, nil
}
