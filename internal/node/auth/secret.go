package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/crypto/bcrypt"
)

// secret is the hash of a password or of an API key.
type secret string

// keyPrefix starts the hash of an API key. Any other secret is a bcrypt hash.
const keyPrefix = "sha256:"

var keyHash = regexp.MustCompile("^" + keyPrefix + "[0-9a-f]{64}$")

// UnmarshalYAML accepts only a hash. Its error does not quote the value, which may be a password.
func (s *secret) UnmarshalYAML(node *yaml.Node) error {
	*s = secret(node.Value)
	_, err := bcrypt.Cost([]byte(node.Value))
	isBcrypt := err == nil
	if !isBcrypt && !keyHash.MatchString(node.Value) {
		return fmt.Errorf("line %d: a secret must be a hash; make one with `registry credentials`", node.Line)
	}
	return nil
}

// NewKey generates an API key and returns it with its hash. A key has 130 random
// bits, so it cannot be guessed even though its hash is fast.
func NewKey() (key, hash string) {
	key = rand.Text()
	return key, hashKey(key)
}

func hashKey(key string) string { return fmt.Sprintf("%s%x", keyPrefix, sha256.Sum256([]byte(key))) }

// HashPassword hashes a password that a person chose, with bcrypt.
func HashPassword(password string) (string, error) {
	if password == "" || len(password) > 72 {
		return "", errors.New("a password needs 1 to 72 bytes")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// slow reports whether checking the secret takes tens of milliseconds.
func (s secret) slow() bool { return !strings.HasPrefix(string(s), keyPrefix) }

func (s secret) matches(password string) bool {
	if s.slow() {
		return bcrypt.CompareHashAndPassword([]byte(s), []byte(password)) == nil
	}
	return subtle.ConstantTimeCompare([]byte(s), []byte(hashKey(password))) == 1
}
