// Package testbed gives tests real parts on loopback: JetStream servers, worker
// processes, an S3 server that misbehaves on request, and a reader of the
// output stream that shares no code with the product.
package testbed

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Patience bounds every wait. It is generous, because test machines are busy.
const Patience = 60 * time.Second

var (
	buildDir string
	builds   sync.Map // by build tags
)

// Main runs a package's tests. Call it from TestMain.
func Main(m *testing.M) {
	if file := os.Getenv(serverConfigVariable); file != "" {
		runServer(file)
	}
	// The tests mostly wait, so more can run at once than there are cores. A flag still overrides this.
	err := flag.Set("test.parallel", "4")
	if err == nil {
		buildDir, err = os.MkdirTemp("", "arrowfeed-test-")
	}
	if err != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(buildDir)
	os.Exit(code)
}

// Build compiles the worker, once for each set of build tags. It obeys GOFLAGS, such as -race.
func Build(t testing.TB, tags string) string {
	t.Helper()
	path := filepath.Join(buildDir, "worker"+tags)
	build, _ := builds.LoadOrStore(tags, sync.OnceValues(func() ([]byte, error) {
		if err := dependOnSources(); err != nil {
			return nil, err
		}
		return exec.Command("go", "build", "-tags", tags, "-o", path, "arrowfeed/cmd/worker").CombinedOutput()
	}))
	if output, err := build.(func() ([]byte, error))(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return path
}

// dependOnSources opens the worker's folders, because `go test` would otherwise reuse a result after they have changed.
func dependOnSources() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return err
	}
	visit := func(_ string, _ fs.DirEntry, err error) error { return err }
	for _, folder := range []string{"cmd", "feed", "internal"} {
		path := filepath.Join(strings.TrimSpace(string(root)), folder)
		if err := filepath.WalkDir(path, visit); err != nil {
			return err
		}
	}
	return nil
}

// Program finds an outside program. Without it the test is skipped, or fails in CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not on PATH", name)
	}
	Must(t, err)
	return path
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition, and returns how long that took.
func Eventually(t testing.TB, what string, holds func() bool) time.Duration {
	t.Helper()
	began := time.Now()
	for !holds() {
		if time.Since(began) > Patience {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return time.Since(began)
}

// The ports lie below those that the system gives to connections, any of which could take one before its server has.
const firstPort, ports = 10_000, 22_000

var (
	portsFrom  = rand.IntN(ports) // apart from other packages' tests
	portsGiven atomic.Int64
)

// FreePort finds a port on loopback that nothing listens on, and that no other test of this process has been given.
func FreePort(t testing.TB) int {
	for range ports {
		port := firstPort + (portsFrom+int(portsGiven.Add(1)))%ports
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			Must(t, listener.Close())
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}

// Process is a child process that ends with its test.
type Process struct {
	Command *exec.Cmd
	exited  chan struct{}
	mu      sync.Mutex
	output  bytes.Buffer
}

// Start runs a program with extra environment variables. If the test fails, the end of its output is shown.
func Start(t testing.TB, env []string, program string, args ...string) *Process {
	t.Helper()
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), env...)
	return startCommand(t, command)
}

func startCommand(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Command: command, exited: make(chan struct{})}
	p.Command.Stdout = p
	p.Command.Stderr = p
	Must(t, p.Command.Start())
	go func() {
		defer close(p.exited)
		_ = p.Command.Wait() // ExitCode tells
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			output := p.Output()
			t.Logf("%s (%d):\n%s", filepath.Base(command.Path), p.Command.Process.Pid, output[max(len(output)-3000, 0):])
		}
	})
	return p
}

func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output is all that the process has printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// AwaitOutput waits until the process has printed some text.
func (p *Process) AwaitOutput(t testing.TB, text string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("the process prints %q", text), func() bool { return p.Exited() || strings.Contains(p.Output(), text) })
	if !strings.Contains(p.Output(), text) {
		t.Fatalf("the process ended without printing %q", text)
	}
}

// Signal signals the process, if it is still there.
func (p *Process) Signal(signal os.Signal) { _ = p.Command.Process.Signal(signal) }

// Kill is kill -9.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// ExitCode waits for the process to end.
func (p *Process) ExitCode(t testing.TB) int {
	t.Helper()
	Eventually(t, "the process ends", p.Exited)
	return p.Command.ProcessState.ExitCode()
}
