package deploy_test

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

// kubelet runs the binary as a rendered pod says, with a folder for each volume.
type kubelet struct {
	t       *testing.T
	secrets map[string]map[string]string
	// claims is the folder of the volumes that outlive a pod.
	claims string
	https  *http.Client
}

func newKubelet(t *testing.T) *kubelet {
	return &kubelet{t: t, secrets: map[string]map[string]string{}, claims: t.TempDir()}
}

// prepare returns a container's arguments, with paths that lead to its volumes, and its variables.
func (k *kubelet) prepare(p pod) (args, env []string) {
	k.t.Helper()
	if p.ServiceLinks == nil || *p.ServiceLinks {
		k.t.Error("enableServiceLinks is not off")
	}
	c := p.Containers[0]
	folders := map[string]string{}
	for _, mount := range c.Mounts {
		at := slices.IndexFunc(p.Volumes, func(v volume) bool { return v.Name == mount.Name })
		if at < 0 {
			k.t.Fatalf("the pod has no volume %s", mount.Name)
		}
		folders[mount.Path] = k.mount(p.Volumes[at])
	}
	for _, arg := range c.Args {
		args = append(args, k.relocate(arg, folders))
	}
	for _, variable := range c.Env {
		secret := variable.From.Secret
		env = append(env, variable.Name+"="+cmp.Or(variable.Value, k.secrets[secret.Name][secret.Key]))
	}
	return args, append(env, "TMPDIR="+k.relocate("/tmp", folders))
}

func (k *kubelet) mount(v volume) string {
	folder := k.t.TempDir()
	if v.Claim.Name != "" {
		folder = filepath.Join(k.claims, v.Claim.Name)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		k.t.Fatal(err)
	}
	for key, text := range k.secrets[v.Secret.Name] {
		harness.WriteFile(k.t, filepath.Join(folder, key), text)
	}
	return folder
}

// relocate moves the path in an argument to the folder of its volume.
func (k *kubelet) relocate(arg string, folders map[string]string) string {
	at := strings.Index(arg, "/")
	if at < 0 {
		return arg
	}
	for mountPath, folder := range folders {
		if arg[at:] == mountPath || strings.HasPrefix(arg[at:], mountPath+"/") {
			return arg[:at] + folder + arg[at+len(mountPath):]
		}
	}
	k.t.Fatalf("%s is on no volume, and the root file system is read-only", arg)
	return ""
}

// start runs one pod of a release's StatefulSet, and returns once all its probes pass.
func (k *kubelet) start(objects release, ordinal int) *harness.Registry {
	k.t.Helper()
	set := objects.first("StatefulSet")
	p := set.Spec.Template.Spec
	for _, claim := range set.Spec.Claims {
		v := volume{Name: claim.Metadata.Name}
		v.Claim.Name = fmt.Sprintf("%s-%s-%d", v.Name, set.Metadata.Name, ordinal)
		p.Volumes = append(slices.Clip(p.Volumes), v)
	}
	var selector map[string]string
	service := objects.first("Service")
	if err := service.Spec.Selector.Decode(&selector); err != nil || !selects(selector, set.Spec.Template.Metadata) {
		k.t.Errorf("the Service does not select the pods: %v", err)
	}
	args, env := k.prepare(p)
	c := p.Containers[0]
	// The harness gives the command and a free port. The later --data, the chart's, wins.
	if want := []string{"serve", fmt.Sprint("--listen=:", c.Ports[0].Number)}; !slices.Equal(args[:2], want) {
		k.t.Fatalf("the arguments %q do not start with %q", args, want)
	}
	node := harness.StartWith(k.t, env, args[2:]...)
	node.HTTP = k.https
	for _, probe := range []probe{c.Startup, c.Liveness, c.Readiness} {
		if probe.Get.Port != c.Ports[0].Name || !strings.HasPrefix(node.URL, strings.ToLower(probe.Get.Scheme)+"://") {
			k.t.Fatalf("the probe %v does not lead to %s", probe.Get, node.URL)
		}
		postgres.Eventually(k.t, func() error {
			answer, err := node.Send(http.MethodGet, probe.Get.Path, nil)
			if err == nil && answer.Status != http.StatusOK {
				return fmt.Errorf("%s answers %s", probe.Get.Path, answer)
			}
			return err
		})
	}
	return node
}

// addCertificate makes a TLS Secret of the certificate that httptest's clients trust.
func (k *kubelet) addCertificate(name string) {
	web := httptest.NewTLSServer(nil)
	defer web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	if err != nil {
		k.t.Fatal(err)
	}
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}))
	k.secrets[name] = map[string]string{
		"tls.crt": certificate,
		"ca.crt":  certificate,
		"tls.key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	k.https = web.Client()
}

func TestOneNodeWithLoginsAndTLS(t *testing.T) {
	t.Parallel()
	entry, key := harness.Credentials(t, "ci")
	access := harness.WriteFile(t, "access.yaml", "users:\n"+entry+`grants: [{users: [ci], allow: [write], subjects: ["*"]}]`)
	objects := render(t, "--set-file", "access.file="+access, "--set", "tls.existingSecret=pem,tls.clientCertificates=true")
	k := newKubelet(t)
	k.addCertificate("pem")
	secret := objects.first("Secret")
	text, err := base64.StdEncoding.DecodeString(secret.Data["access.yaml"])
	if err != nil {
		t.Fatal(err)
	}
	k.secrets[secret.Metadata.Name] = map[string]string{"access.yaml": string(text)}

	node := k.start(objects, 0)
	if answer, err := node.Send(http.MethodGet, "/subjects", nil); err != nil || answer.Status != http.StatusUnauthorized {
		t.Errorf("a request without a login gets %s, %v", answer, err)
	}
	node.Header = http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte("ci:"+key))}}
	node.Register(t, "s", harness.Schema{Text: `"int"`})
	if objects.first("PodDisruptionBudget").Kind != "" {
		t.Error("a single node has a disruption budget")
	}
}

func TestOneNodeIsRestoredFromItsBackups(t *testing.T) {
	t.Parallel()
	k := newKubelet(t)
	node := k.start(render(t, "--set", "access.open=true,backups.every=50ms"), 0)
	node.Register(t, "s", harness.Schema{Text: `"int"`})
	node.AwaitLog(`"revision":1`)
	node.Stop()
	backups, _ := filepath.Glob(filepath.Join(k.claims, "backups-*", "registry-*"))
	if len(backups) == 0 {
		t.Fatal("no backup is on the volume")
	}

	const values = "access.open=true,persistence.folder=restored"
	restoring := render(t, "--set", values+",restore.file="+filepath.Base(slices.Max(backups)))
	if n := restoring.first("StatefulSet").Spec.Replicas; n != 0 {
		t.Errorf("%d nodes run during the restore", n)
	}
	args, _ := k.prepare(restoring.first("Job").Spec.Template.Spec)
	if result := harness.Run(t, args...); result.Code != 0 {
		t.Fatalf("the Job fails: %+v", result)
	}
	node = k.start(render(t, "--set", values), 0)
	old := node.Latest(t, "s")
	next := node.Register(t, "new", harness.Schema{Text: `"long"`})
	if old.ID != 1 || next.ID < 1_000_000 {
		t.Errorf("after the restore the old id is %d, and a new one %d", old.ID, next.ID)
	}
}

func TestSeveralNodesShareTheirDatabase(t *testing.T) {
	t.Parallel()
	objects := render(t, "--set", "access.open=true,replicas=3,postgres.existingSecret=database")
	if objects.first("StatefulSet").Spec.Replicas != 3 || objects.first("PodDisruptionBudget").Kind == "" {
		t.Error("want three replicas and a disruption budget")
	}
	k := newKubelet(t)
	k.secrets["database"] = map[string]string{"url": postgres.Start(t, "fsync=off").Empty(t)}
	written := k.start(objects, 0).Register(t, "s", harness.Schema{Text: `"int"`})
	if read := k.start(objects, 1).Latest(t, "s"); read.ID != written.ID {
		t.Errorf("one node gave the id %d, and the other has %d", written.ID, read.ID)
	}
}
