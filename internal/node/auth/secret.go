package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"slices"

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

// hasKey reports whether a text is one of the API keys among some secrets.
func hasKey(secrets []secret, key string) bool {
	hash := []byte(hashKey(key))
	return slices.ContainsFunc(secrets, func(s secret) bool { return subtle.ConstantTimeCompare([]byte(s), hash) == 1 })
}

// byCost groups the bcrypt hashes among some secrets by their cost.
func byCost(secrets []secret) map[int][]secret {
	hashes := map[int][]secret{}
	for _, s := range secrets {
		if cost, err := bcrypt.Cost([]byte(s)); err == nil {
			hashes[cost] = append(hashes[cost], s)
		}
	}
	return hashes
}

func (s secret) matchesPassword(password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(s), []byte(password)) == nil
}
