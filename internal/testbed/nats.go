package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"arrowfeed/internal/jet/embedded"
)

const serverConfigVariable = "ARROWFEED_TEST_NATS_CONFIG"

// Embedded starts a JetStream server inside the test, and returns its URL.
func Embedded(t testing.TB, options *server.Options) string {
	s, stop, err := embedded.Start(t.TempDir(), options)
	Must(t, err)
	t.Cleanup(stop)
	return s.ClientURL()
}

// runServer makes the test binary a nats-server.
func runServer(file string) {
	options, err := server.ProcessConfigFile(file)
	if err != nil {
		panic(err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		panic(err)
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	os.Exit(0)
}

// Server is a JetStream server in a process of its own, which can be killed and started again.
type Server struct {
	*Process
	Name, URL string
	config    string
}

// Servers starts one server, or a cluster, with a max_payload of 64 KiB so that small files make many messages.
func Servers(t testing.TB, count int) (servers []*Server, urls string) {
	var routes, clients []string
	for range count {
		routes = append(routes, fmt.Sprintf("127.0.0.1:%d", FreePort(t)))
		clients = append(clients, fmt.Sprintf("127.0.0.1:%d", FreePort(t)))
	}
	for i := range count {
		dir := t.TempDir()
		s := &Server{Name: fmt.Sprint("n", i), URL: "nats://" + clients[i], config: filepath.Join(dir, "nats.conf")}
		text := fmt.Sprintf("server_name: %s\nlisten: %q\nmax_payload: 65536\njetstream {store_dir: %q}\n", s.Name, clients[i], dir)
		if count > 1 {
			text += fmt.Sprintf("cluster {name: test, listen: %q, routes: [\"nats://%s\"]}\n", routes[i], strings.Join(routes, `", "nats://`))
		}
		Must(t, os.WriteFile(s.config, []byte(text), 0o600))
		s.Start(t)
		servers = append(servers, s)
	}
	return servers, "nats://" + strings.Join(clients, ",nats://")
}

// Start starts the server on its port and its files.
func (s *Server) Start(t testing.TB) {
	self, err := os.Executable()
	Must(t, err)
	s.Process = Start(t, []string{serverConfigVariable + "=" + s.config}, self)
	s.AwaitOutput(t, "Server is ready")
}

// Stop shuts the server down, with all that it holds written to its files.
func (s *Server) Stop(t testing.TB) {
	s.Signal(os.Interrupt)
	s.ExitCode(t)
}

// Snapshot copies the files of a stream while the server is stopped. Putting them back loses later writes, as a power cut does.
func (s *Server) Snapshot(t testing.TB, stream string) (putBack func()) {
	files, copied := filepath.Join(filepath.Dir(s.config), "jetstream", "$G", "streams", stream), t.TempDir()
	Must(t, os.CopyFS(copied, os.DirFS(files)))
	return func() {
		Must(t, os.RemoveAll(files))
		Must(t, os.CopyFS(files, os.DirFS(copied)))
	}
}
