// Package topology connects to NATS, and creates or checks what the worker keeps there.
package topology

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/retry"
)

// Connect logs in, waiting for the servers for as long as the waiter allows. The caller closes the connection.
func Connect(ctx context.Context, cfg config.NATS, waiter *retry.Waiter) (jet.Client, error) {
	options, err := clientOptions(cfg)
	if err != nil {
		return jet.Client{}, err
	}
	options = append(options, reporting(waiter)...)
	var conn *nats.Conn
	err = waiter.Retry(ctx, "connect to NATS at "+hosts(cfg.URL), func() error {
		conn, err = nats.Connect(cfg.URL, options...)
		if errors.Is(err, nats.ErrAuthorization) {
			return fmt.Errorf("%w; check nats.credentials, nkey, token, or user and password", err)
		}
		if err != nil {
			return fmt.Errorf("%w; check nats.url and nats.tls, and that the server is running", err)
		}
		return nil
	})
	if err != nil {
		return jet.Client{}, err
	}
	js, err := jetstream.New(conn)
	return jet.Client{JS: js, Waiter: waiter}, err
}

// hosts drops users, passwords and tokens from a list of URLs.
func hosts(urls string) string {
	var safe []string
	for address := range strings.SplitSeq(urls, ",") {
		safe = append(safe, address[strings.LastIndex(address, "@")+1:])
	}
	return strings.Join(safe, ",")
}

func clientOptions(cfg config.NATS) ([]nats.Option, error) {
	options := []nats.Option{
		nats.Name("arrowfeed"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5 * time.Second),
		nats.MaxPingsOutstanding(3),
		// Buffered acks and publishes would go out after their moment has passed.
		nats.ReconnectBufSize(-1),
		nats.UserInfo(cfg.User, cfg.Password),
		nats.Token(cfg.Token),
	}
	if cfg.Credentials != "" {
		options = append(options, nats.UserCredentials(cfg.Credentials))
	}
	if cfg.NKey != "" {
		option, err := nats.NkeyOptionFromSeed(cfg.NKey)
		if err != nil {
			// The library's error would repeat a seed that was given in place of a path.
			return nil, errors.New("nats.nkey: no user seed could be read; give the path of a file that holds one")
		}
		options = append(options, option)
	}
	if cfg.TLS.CA != "" {
		options = append(options, nats.RootCAs(cfg.TLS.CA))
	}
	if cfg.TLS.Cert != "" {
		options = append(options, nats.ClientCert(cfg.TLS.Cert, cfg.TLS.Key))
	}
	// The options read their files, and waiting does not bring a missing one.
	var trial nats.Options
	for _, option := range options {
		if err := option(&trial); err != nil {
			return nil, fmt.Errorf("check the files under nats: %w", err)
		}
	}
	return options, nil
}

func reporting(waiter *retry.Waiter) []nats.Option {
	log := waiter.Log
	if log == nil {
		return []nats.Option{nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})}
	}
	return []nats.Option{
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !isRefusedProbe(err) {
				log.Error("NATS reported an error", "error", err)
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) { log.Info("reconnected to NATS", "server", conn.ConnectedAddr()) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", "error", err)
			}
		}),
	}
}

// isRefusedProbe recognises the answer to jet.Denied, whose caller reports it.
func isRefusedProbe(err error) bool {
	return errors.Is(err, nats.ErrPermissionViolation) && strings.Contains(err.Error(), `._check"`)
}
