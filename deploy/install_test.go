package deploy

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

// cluster is a Kubernetes API server on loopback. It admits and stores objects, and runs no pods.
type cluster struct {
	t                      *testing.T
	url, token, kubeconfig string
	client                 *http.Client
}

func startCluster(t *testing.T) *cluster {
	etcd, apiServer, dir := testbed.Program(t, "etcd"), testbed.Program(t, "kube-apiserver"), t.TempDir()
	write := func(name string, content []byte) string {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	store, peer := fmt.Sprint("http://127.0.0.1:", testbed.FreePort(t)), fmt.Sprint("http://127.0.0.1:", testbed.FreePort(t))
	testbed.Start(t, nil, etcd, "--data-dir", filepath.Join(dir, "etcd"), "--listen-client-urls", store, "--advertise-client-urls", store,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testbed.Must(t, err)
	keyFile := write("accounts.key", pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	port, certificate := fmt.Sprint(testbed.FreePort(t)), filepath.Join(dir, "apiserver.crt")
	c := &cluster{t: t, url: "https://127.0.0.1:" + port, token: rand.Text()}
	testbed.Start(t, nil, apiServer, "--etcd-servers", store, "--cert-dir", dir,
		"--bind-address", "127.0.0.1", "--secure-port", port, "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--token-auth-file", write("tokens.csv", []byte(c.token+",admin,1,system:masters\n")), "--authorization-mode", "RBAC",
		"--service-account-issuer", c.url, "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--service-cluster-ip-range", "10.0.0.0/24",
	).AwaitOutput(t, "Serving securely")

	roots := x509.NewCertPool()
	selfSigned, err := os.ReadFile(certificate)
	testbed.Must(t, err)
	roots.AppendCertsFromPEM(selfSigned)
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	c.kubeconfig = write("kubeconfig", fmt.Appendf(nil, `
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: admin, user: {token: %q}}]`, c.url, certificate, c.token))
	testbed.Eventually(t, "the API server is ready", func() bool {
		status, _ := c.request(http.MethodGet, "/readyz", nil)
		return status == http.StatusOK
	})
	return c
}

func (c *cluster) request(method, path string, body []byte) (status int, answer []byte) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, bytes.NewReader(body))
	testbed.Must(c.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	response, err := c.client.Do(request)
	testbed.Must(c.t, err)
	answer, err = io.ReadAll(response.Body)
	testbed.Must(c.t, err)
	testbed.Must(c.t, response.Body.Close())
	return response.StatusCode, answer
}

func (c *cluster) install(values []string) string {
	return run(c.t, "helm", append([]string{"upgrade", "--install", "arrowfeed", chart, "--namespace", "ingest", "--kubeconfig", c.kubeconfig}, values...)...)
}

type pod struct {
	Metadata struct {
		Name        string            `json:"name"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec json.RawMessage `json:"spec"`
}

func (c *cluster) podOf(deployment string) pod {
	status, answer := c.request(http.MethodGet, "/apis/apps/v1/namespaces/ingest/deployments/"+deployment, nil)
	testbed.Equal(c.t, "status of "+deployment, status, http.StatusOK)
	var stored struct{ Spec struct{ Template pod } }
	testbed.Must(c.t, json.Unmarshal(answer, &stored))
	stored.Spec.Template.Metadata.Name = deployment
	return stored.Spec.Template
}

// admit does what a ReplicaSet would, because pod security is enforced on pods and only warns of Deployments.
func (c *cluster) admit(p pod) (status int, answer []byte) {
	body, err := json.Marshal(p)
	testbed.Must(c.t, err)
	return c.request(http.MethodPost, "/api/v1/namespaces/ingest/pods?dryRun=All", body)
}

func TestInstallAndUpgradeUnderRestrictedPodSecurity(t *testing.T) {
	c := startCluster(t)
	status, _ := c.request(http.MethodPost, "/api/v1/namespaces", []byte(`{"metadata": {"name": "ingest", "labels": {
		"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}}}`))
	testbed.Equal(t, "status of the namespace", status, http.StatusCreated)
	install := func(values []string, deployment string) (checksum string) {
		t.Helper()
		if output := c.install(values); strings.Contains(strings.ToLower(output), "warn") {
			t.Fatalf("helm warned:\n%s", output)
		}
		p := c.podOf(deployment)
		if status, answer := c.admit(p); status != http.StatusCreated {
			t.Fatalf("the pod of %s was refused: %s", deployment, answer)
		}
		return p.Metadata.Annotations["checksum/config"]
	}

	first := install(minimal, "arrowfeed")
	testbed.Equal(t, "checksum after scaling", install(with(minimal, "replicaCount=4"), "arrowfeed"), first)
	if install(with(minimal, "config.concurrency=4"), "arrowfeed") == first {
		t.Error("a new configuration would not roll the pods")
	}
	withoutOperators := with(everything, "keda.enabled=false", "serviceMonitor.enabled=false", "alerts.enabled=false")
	testbed.Equal(t, "checksum of the poller", install(withoutOperators, "arrowfeed-backfill"), install(withoutOperators, "arrowfeed"))
	withTables := with(withoutOperators, "sync.serviceAccountName=")
	testbed.Equal(t, "checksum of the sync", install(withTables, "arrowfeed-sync"), install(withTables, "arrowfeed"))

	// The server does notice an unsafe pod, so its silence above means something.
	testbed.Contains(t, c.install(with(minimal, "securityContext.allowPrivilegeEscalation=true")), "Warning", "would violate PodSecurity")
	status, _ = c.admit(c.podOf("arrowfeed"))
	testbed.Equal(t, "status of an unsafe pod", status, http.StatusForbidden)
}
