package test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"arrowfeed/internal/testbed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	testbed.Must(t, os.WriteFile(path, content, 0o600))
	return path
}

func pemFile(t *testing.T, kind string, der []byte) string {
	return file(t, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// login is a server that demands something, and how the worker and the test provide it.
type login struct {
	server *server.Options
	keys   string
	client []nats.Option
}

func nkeyLogin(t *testing.T) login {
	user := must(nkeys.CreateUser())
	seed := file(t, must(user.Seed()))
	return login{&server.Options{Nkeys: []*server.NkeyUser{{Nkey: must(user.PublicKey())}}}, fmt.Sprintf("nkey: %q", seed), []nats.Option{must(nats.NkeyOptionFromSeed(seed))}}
}

func credentialsLogin(t *testing.T) login {
	operator := must(nkeys.CreateOperator())
	account := must(nkeys.CreateAccount())
	system := must(nkeys.CreateAccount())
	user := must(nkeys.CreateUser())
	resolver := &server.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{account, system} {
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		if key == account {
			claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, MemoryStorage: -1, Streams: -1, Consumer: -1}
		}
		testbed.Must(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
	}
	path := file(t, must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed()))))
	options := &server.Options{TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: resolver, SystemAccount: must(system.PublicKey())}
	return login{options, fmt.Sprintf("credentials: %q", path), []nats.Option{nats.UserCredentials(path)}}
}

func tlsLogin(t *testing.T, mutual bool) login {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert := pemFile(t, "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)))
	key := pemFile(t, "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
	config := must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: mutual}))
	keys := fmt.Sprintf("tls: {ca: %q}", cert)
	if mutual {
		keys = fmt.Sprintf("tls: {ca: %q, cert: %q, key: %q}", cert, cert, key)
	}
	return login{&server.Options{TLSConfig: config, TLSVerify: mutual, TLSTimeout: 10}, keys, []nats.Option{nats.RootCAs(cert), nats.ClientCert(cert, key)}}
}

func TestLogins(t *testing.T) {
	t.Parallel()
	for name, l := range map[string]login{
		"token":       {&server.Options{Authorization: "0123"}, "token: 0123", []nats.Option{nats.Token("0123")}},
		"password":    {&server.Options{Username: "u", Password: "p"}, "user: u, password: p", []nats.Option{nats.UserInfo("u", "p")}},
		"nkey":        nkeyLogin(t),
		"credentials": credentialsLogin(t),
		"TLS":         tlsLogin(t, false),
		"mutual TLS":  tlsLogin(t, true),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{NATS: testbed.Embedded(t, l.server), Login: l.client})
			b.Launch().AwaitOutput(t, "waiting to connect to NATS")
			b.NATSKeys = l.keys
			b.Configure("")
			b.Worker()
			b.ExpectOnce(uploadSmall(b, "", 1))
		})
	}
}

func TestPasswordInTheURLIsNeverPrinted(t *testing.T) {
	url := testbed.Embedded(t, &server.Options{Username: "u", Password: "right-secret"})
	b := newBed(t, testbed.Options{NATS: url, Login: []nats.Option{nats.UserInfo("u", "right-secret")}})
	for password, line := range map[string]string{"right-secret": `"msg":"ready"`, "wrong-secret": "Authorization Violation", "bad%secret": "nats.url"} {
		b.NATS = strings.Replace(url, "//", "//u:"+password+"@", 1)
		b.Configure("")
		w := b.Launch()
		w.AwaitOutput(t, line)
		stdout, stderr, _ := b.Try("check", "--connect")
		if printed := w.Output() + stdout + stderr; strings.Contains(printed, "secret") {
			t.Errorf("a secret was printed:\n%s", printed)
		}
	}
}

func TestS3WithItsOwnAuthority(t *testing.T) {
	store := testbed.NewS3(t, httptest.NewTLSServer)
	b := newBed(t, testbed.Options{S3: store.URL})
	b.S3 = store
	distrusting := b.Worker()
	want := uploadSmall(b, "", 1)
	distrusting.AwaitOutput(t, "certificate")
	distrusting.Kill()
	b.S3Keys = fmt.Sprintf("ca: %q", pemFile(t, "CERTIFICATE", store.Certificate().Raw))
	b.Configure("")
	b.Worker()
	b.ExpectOnce(want)
}

// documented returns the subjects that docs/security.md lists under a heading.
func documented(t *testing.T, heading string) (subjects []string) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../docs/security.md"))), "### "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	for _, match := range regexp.MustCompile(`"(\S+)"`).FindAllStringSubmatch(section, -1) {
		subjects = append(subjects, match[1])
	}
	if subjects == nil {
		t.Fatalf("docs/security.md has no subjects under %q", heading)
	}
	return subjects
}

// bedWithRoles has a user for each role, who may publish to its subjects. Calling as makes the Bed's processes that user.
func bedWithRoles(t *testing.T, roles map[string][]string) (b *testbed.Bed, as func(user, additions string)) {
	users := []*server.User{{Username: "test"}}
	for name, subjects := range roles {
		users = append(users, &server.User{Username: name, Permissions: &server.Permissions{
			Publish: &server.SubjectPermission{Allow: subjects}, Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
		}})
	}
	b = newBed(t, testbed.Options{NATS: testbed.Embedded(t, &server.Options{Users: users, MaxPayload: smallPayload}), Login: []nats.Option{nats.UserInfo("test", "")}})
	return b, func(user, additions string) {
		b.NATSKeys = "user: " + user
		b.Configure("feeds: [{name: f}]\n" + additions)
	}
}

func TestWorkerWithTheLeastPermissionsReportsWhatItCannotHeal(t *testing.T) {
	running := documented(t, "A worker")
	b, as := bedWithRoles(t, map[string][]string{
		"least":  running,
		"healer": slices.Concat(running, documented(t, "To repair a loss"), documented(t, "To create the streams")),
	})
	as("healer", "")
	w := b.Worker()
	b.Load("a.csv", "n\n1\n")
	b.Load("b.csv", "n\n2\n")
	w.Kill()
	deleteMessage(b, 2)

	as("least", "")
	w = b.Worker()
	w.AwaitOutput(t, "may not publish to arrowfeed.backfill.FILES.>")
	testbed.Equal(t, "unrepaired", w.Metric("arrowfeed_unrepaired_losses"), 1)
	testbed.Contains(t, b.Run("check", "--connect"), "not for it to repair a loss")
	testbed.Must(t, b.JS.DeleteStream(t.Context(), "DEAD"))
	awaitProbes(t, w, "may not publish to $JS.API.STREAM.CREATE.DEAD")
	b.Load("c.csv", "n\n3\n")
	if printed := w.Output(); strings.Count(printed, "ERROR") != 2 || strings.Contains(printed, "no answer") {
		t.Fatal(printed)
	}

	as("healer", "")
	b.Worker()
	as("test", "")
	awaitNumbers(b, "1 2 3")
	awaitProbes(t, w, "ok")
}

func TestDocumentedPermissionsAreEnough(t *testing.T) {
	running := documented(t, "A worker")
	b, as := bedWithRoles(t, map[string][]string{
		"worker":   running,
		"creator":  slices.Concat(running, documented(t, "To create the streams")),
		"sweeper":  slices.Concat(running, documented(t, "To purge replaced loads")),
		"reader":   documented(t, "A reader"),
		"operator": slices.Concat(documented(t, "A reader"), documented(t, "An operator")),
		"eraser":   slices.Concat(documented(t, "A reader"), documented(t, "An operator"), documented(t, "To forget an object")),
		"hampered": slices.DeleteFunc(slices.Clone(running), func(subject string) bool { return subject == "dead.>" }),
	})
	stop := func(w *testbed.Worker) {
		w.Signal(syscall.SIGTERM)
		if w.ExitCode(t) != 0 || strings.Contains(w.Output(), "Violation") {
			t.Fatal(w.Output())
		}
	}
	as("creator", "")
	stop(b.Worker())

	as("worker", "")
	w := b.Worker()
	b.Load("a.csv", string(testbed.Table(0, 10_000, 0)))
	b.Load("a.csv", string(testbed.Table(0, 10_001, 0)))
	b.Load("bad.csv", string(noise()))
	testbed.Contains(t, b.Run("check", "--connect"), "enough for a worker")
	as("operator", "")
	b.S3.Put("lost.csv", testbed.Table(0, 1, 0))
	for _, command := range [][]string{{"backfill", "s3://landing/"}, {"replay", "a.csv"}, {"status"}, {"verify", "--repair"}, {"schema", "--feed", "f"}, {"replay", "--failed", "--dismiss"}} {
		b.Run(command[0], command[1:]...)
	}
	b.Settle()
	as("reader", "")
	testbed.Equal(t, "rows", strings.Count(b.Run("read", "--cursor", "c", "--exec", "cat", "--format", "ndjson"), "\n"), 10_002)
	stop(w)

	as("sweeper", "output: {keep_replaced: 1ms}")
	w = b.Worker()
	testbed.Eventually(t, "three loads are purged", func() bool { return strings.Count(w.Output(), "purged a load") == 3 })
	stop(w)

	as("eraser", "")
	testbed.Contains(t, b.Run("forget", "*.csv", "--yes"), "3 erased")

	as("hampered", "")
	findings, _, err := b.Try("check", "--connect")
	testbed.Equal(t, "check failed", err != nil, true)
	testbed.Contains(t, findings, "may not publish to dead.>;")
}
