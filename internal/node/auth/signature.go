package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// This file checks AWS's Signature Version 4, by signing the request again. It uses AWS's
// standalone signer, because the SDK's cannot be told which headers the client has signed.

const (
	signingAlgorithm = "AWS4-HMAC-SHA256"
	signingTime      = "20060102T150405Z"
	// maxClockSkew is also how long a request that was overheard can be sent again.
	maxClockSkew   = 5 * time.Minute
	minSecretBytes = 16
	// maxSignedHeaders is far more than any SDK signs.
	maxSignedHeaders = 100
)

// ErrUnsigned is the refusal of a request that has no signature at all.
var ErrUnsigned = errcode.Unauthenticated.Errorf(
	"The registry needs a login. Sign the request with one of the awsKeys in its access file.")

// awsKey is a key for signatures. The secret is no hash, since checking a signature needs the secret itself.
type awsKey struct {
	ID     string `yaml:"id"`
	Secret string `yaml:"secret"`
}

// NewAWSKey generates an access key id and its secret.
func NewAWSKey() (id, secret string) { return rand.Text()[:20], rand.Text() }

func (f file) validateAWSKeys() error {
	taken := map[string]bool{}
	for _, u := range f.Users {
		for i, key := range u.AWSKeys {
			switch {
			case key.ID == "" || strings.ContainsAny(key.ID, "/,= \t") || len(key.Secret) < minSecretBytes:
				return fmt.Errorf("AWS key %d of user %q needs an id of letters and digits, and a secret of %d characters or more; "+
					"make one with `registry credentials --aws`", i+1, u.Name, minSecretBytes)
			case taken[key.ID]:
				return fmt.Errorf("AWS key %d of user %q has the id of another; keep one", i+1, u.Name)
			}
			taken[key.ID] = true
		}
	}
	return nil
}

// Signature is a request's signature, of which only the headers have been checked so far.
type Signature struct {
	access  *Access
	attempt attempt
	key     awsKey
	claim   signatureClaim
	request *http.Request
	signed  time.Time
}

// signatureClaim is what an Authorization header says.
type signatureClaim struct {
	keyID, region, service string
	headers                []string
	signature              string
}

// IsSigned implements [v4.SignedHeaderRules].
func (c signatureClaim) IsSigned(header string) bool { return slices.Contains(c.headers, header) }

// parseAuthorization reads "AWS4-HMAC-SHA256 Credential=ID/DAY/REGION/SERVICE/aws4_request, SignedHeaders=a;b, Signature=HEX".
func parseAuthorization(header string) (signatureClaim, bool) {
	algorithm, rest, _ := strings.Cut(header, " ")
	var claim signatureClaim
	var scope []string
	for field := range strings.SplitSeq(rest, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(field), "="); name {
		case "Credential":
			scope = strings.SplitN(value, "/", 5)
		case "SignedHeaders":
			claim.headers = strings.SplitN(value, ";", maxSignedHeaders+1)
		case "Signature":
			claim.signature = value
		}
	}
	wellFormed := algorithm == signingAlgorithm && len(scope) == 5 && scope[4] == "aws4_request"
	if !wellFormed || claim.signature == "" || len(claim.headers) > maxSignedHeaders {
		return signatureClaim{}, false
	}
	claim.keyID = scope[0]
	claim.region = scope[2]
	claim.service = scope[3]
	return claim, true
}

// CheckSigned checks all of a signature that does not need the request's body, so that a stranger's
// body is never read. The signature must be for a service, in any region, and cover the headers that
// are named in lower case. The request has no caller until [Signature.Verify] has passed.
func (a *Access) CheckSigned(request *http.Request, address, service string, mustCover ...string) (*Signature, error) {
	if request.Header.Get("Authorization") == "" {
		return nil, ErrUnsigned
	}
	s := &Signature{access: a, request: request, attempt: attempt{address: address, method: "sigv4"}}
	if err := s.checkHeaders(service, mustCover); err != nil {
		return nil, s.refuse(err)
	}
	return s, nil
}

func (s *Signature) checkHeaders(service string, mustCover []string) error {
	claim, ok := parseAuthorization(s.request.Header.Get("Authorization"))
	if !ok {
		return errors.New("its Authorization header is no AWS Signature Version 4. Use an AWS SDK with one of the awsKeys in the access file")
	}
	s.claim = claim
	owner, known := s.access.awsKeys[claim.keyID]
	if !known {
		return errors.New("the access file has no such access key id. Check which credentials the client has picked")
	}
	s.key = owner.key
	s.attempt.user = owner.user

	if claim.service != service {
		return fmt.Errorf("it is signed for the service %.40q. Sign it for %s", claim.service, service)
	}
	for _, header := range append([]string{"host", "x-amz-date"}, mustCover...) {
		if !claim.IsSigned(header) {
			return fmt.Errorf("its signature leaves out the header %s. Sign that too", header)
		}
	}
	signed, err := time.Parse(signingTime, s.request.Header.Get("X-Amz-Date"))
	if err != nil {
		return errors.New("its X-Amz-Date is malformed. Write it like 20300131T120000Z")
	}
	s.signed = signed
	if now := s.access.loader.now(); now.Sub(signed).Abs() > maxClockSkew {
		return fmt.Errorf("it was signed at %s, more than %v from the registry's time of %s. Check both clocks",
			signed.Format(signingTime), maxClockSkew, now.UTC().Format(signingTime))
	}
	return nil
}

// Verify checks the signature over the request with its body, and returns the key's user.
func (s *Signature) Verify(body []byte) (registry.Caller, error) {
	again := &http.Request{Method: s.request.Method, URL: s.request.URL, Host: s.request.Host, Header: http.Header{}}
	for _, name := range s.claim.headers {
		again.Header.Del(name) // The list may repeat a name.
		for _, value := range s.request.Header.Values(name) {
			// The signer leaves it to us to make one space of several.
			again.Header.Add(name, strings.Join(strings.Fields(value), " "))
		}
	}
	bodyHash := sha256.Sum256(body)
	signer := sigv4.New(func(options *v4.SignerOptions) { options.HeaderRules = s.claim })
	err := signer.SignRequest(&sigv4.SignRequestInput{
		Request:     again,
		PayloadHash: bodyHash[:],
		Credentials: credentials.Credentials{AccessKeyID: s.key.ID, SecretAccessKey: s.key.Secret},
		Service:     s.claim.service,
		Region:      s.claim.region,
		Time:        s.signed,
	})
	if err != nil {
		return registry.Caller{}, err
	}
	want, ok := parseAuthorization(again.Header.Get("Authorization"))
	if !ok || subtle.ConstantTimeCompare([]byte(want.signature), []byte(s.claim.signature)) != 1 {
		return registry.Caller{}, s.refuse(errors.New(
			"its signature does not match. Check the secret access key, and that no proxy changes the Host header, the path or the body"))
	}
	return s.access.accounts[s.attempt.user].caller, nil
}

func (s *Signature) refuse(reason error) error {
	err := errcode.Unauthenticated.Errorf("The request is refused, because %v.", reason)
	s.access.loader.refusals.add(s.attempt, err)
	return err
}

// ownedKey is an AWS key with the name of its user.
type ownedKey struct {
	key  awsKey
	user string
}

func (f file) awsKeysByID() map[string]ownedKey {
	keys := map[string]ownedKey{}
	for _, u := range f.Users {
		for _, key := range u.AWSKeys {
			keys[key.ID] = ownedKey{key: key, user: u.Name}
		}
	}
	return keys
}
