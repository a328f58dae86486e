package kafka

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"hash"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// scramIterations is the fewest that Kafka takes.
const scramIterations = 4096

// selfSigned returns, in PEM, a certificate for 127.0.0.1 that is its own authority, and its key.
func selfSigned(t testing.TB) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "kafka"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	key = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
	return certificate, key
}

// addSCRAMUser stores [User]'s password for both mechanisms. Kafka takes one change of a user at a time.
func (b *Broker) addSCRAMUser(t testing.TB) {
	t.Helper()
	hashOfMechanism := map[int8]func() hash.Hash{1: sha256.New, 2: sha512.New}
	for mechanism, newHash := range hashOfMechanism {
		salt := []byte(rand.Text())
		salted, err := pbkdf2.Key(newHash, Password, salt, scramIterations, newHash().Size())
		must(t, err)
		request := kmsg.NewPtrAlterUserSCRAMCredentialsRequest()
		request.Upsertions = []kmsg.AlterUserSCRAMCredentialsRequestUpsertion{
			{Name: User, Mechanism: mechanism, Iterations: scramIterations, Salt: salt, SaltedPassword: salted},
		}
		eventually(t.Context(), t, func(ctx context.Context) error {
			response, err := request.RequestWith(ctx, b.Client)
			if err != nil {
				return err
			}
			return kerr.ErrorForCode(response.Results[0].ErrorCode)
		})
	}
}

// AllowReading grants [User] the operation Read, which implies Describe, on one topic.
func (b *Broker) AllowReading(t testing.TB, topic string) {
	t.Helper()
	create := kmsg.NewPtrCreateACLsRequest()
	create.Creations = []kmsg.CreateACLsRequestCreation{{
		ResourceType:        kmsg.ACLResourceTypeTopic,
		ResourceName:        topic,
		ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
		Principal:           "User:" + User,
		Host:                "*",
		Operation:           kmsg.ACLOperationRead,
		PermissionType:      kmsg.ACLPermissionTypeAllow,
	}}
	created, err := create.RequestWith(t.Context(), b.Client)
	must(t, err)
	must(t, kerr.ErrorForCode(created.Results[0].ErrorCode))

	// The broker learns of the grant a moment after the controller has stored it.
	describe := kmsg.NewPtrDescribeACLsRequest()
	describe.ResourceType = kmsg.ACLResourceTypeTopic
	describe.ResourceName = &topic
	describe.Operation = kmsg.ACLOperationRead
	describe.PermissionType = kmsg.ACLPermissionTypeAllow
	eventually(t.Context(), t, func(ctx context.Context) error {
		described, err := describe.RequestWith(ctx, b.Client)
		if err == nil && len(described.Resources) == 0 {
			return errors.New("the grant has not arrived")
		}
		return err
	})
}
