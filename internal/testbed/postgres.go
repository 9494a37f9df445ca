package testbed

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// PostgresPassword is in every URL, so that tests can look for it in what is printed.
const PostgresPassword = "hushhush"

// Postgres is a PostgreSQL server of one test's own.
type Postgres struct {
	// URL names a superuser, and an empty database.
	URL string

	t      testing.TB
	dir    string
	port   int
	server *Process
}

// NewPostgres starts a server, or skips the test if PostgreSQL is not installed.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	initdb := Program(t, "initdb")
	dir, err := os.MkdirTemp("", "arrowfeed-postgres-") // another user could not enter t.TempDir
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) }) // a backend may still be writing
	p := &Postgres{t: t, dir: dir, port: FreePort(t)}
	p.URL = fmt.Sprintf("postgres://tests:%s@127.0.0.1:%d/postgres?sslmode=disable", PostgresPassword, p.port)
	if os.Geteuid() == 0 {
		Must(t, os.Chown(dir, nobody, nobody))
	}
	if output, err := p.command(initdb, "-D", "data", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	p.Start()
	return p
}

// nobody runs the server in place of root, which it refuses.
const nobody = 65534

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = p.dir
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// Start runs the server again after Crash.
func (p *Postgres) Start() {
	p.t.Helper()
	p.server = startCommand(p.t, p.command(Program(p.t, "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(p.port), "-k", "", "-F"))
	p.t.Cleanup(p.Crash)
	Eventually(p.t, "PostgreSQL answers", func() bool {
		_, err := p.Try("select 1")
		return err == nil
	})
}

// Crash ends the server and its backends at once, so that the next start has to recover.
func (p *Postgres) Crash() {
	p.server.Signal(syscall.SIGQUIT)
	<-p.server.exited
}

// Try runs statements through psql, and returns their rows as lines with | between the values.
func (p *Postgres) Try(sql string) (string, error) {
	psql := exec.Command(Program(p.t, "psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", p.URL)
	psql.Env = append(os.Environ(), "PGCLIENTENCODING=UTF8", "PGTZ=UTC")
	psql.Stdin = strings.NewReader(sql)
	var complaint strings.Builder
	psql.Stderr = &complaint
	output, err := psql.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, complaint.String())
	}
	return strings.TrimSpace(string(output)), nil
}

// SQL is Try for statements that must succeed.
func (p *Postgres) SQL(sql string) string {
	p.t.Helper()
	output, err := p.Try(sql)
	Must(p.t, err)
	return output
}

// Database makes a new one for a test that shares the server.
func (p *Postgres) Database(t testing.TB) *Postgres {
	t.Helper()
	own := *p
	own.t = t
	name := "db" + strings.ToLower(rand.Text())
	own.SQL("create database " + name)
	own.URL = strings.Replace(p.URL, "/postgres?", "/"+name+"?", 1)
	return &own
}
