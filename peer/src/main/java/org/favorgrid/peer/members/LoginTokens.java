package org.favorgrid.peer.members;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.Database;

/** The one-time secrets with which operators sign in to the web pages. Only their digests are stored. */
public final class LoginTokens {
    public static final Duration LIFE = Duration.ofMinutes(10);

    private final Database database;

    LoginTokens(Database database) {
        this.database = database;
    }

    /** 192 random bits, safe in a link or a cookie. */
    public static String newSecret() {
        byte[] bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return Base64.getUrlEncoder().encodeToString(bytes);
    }

    public String issue(String account, Instant now) {
        String secret = newSecret();
        database.update("DELETE FROM login WHERE expires < ?", now.toEpochMilli());
        database.update(
                "INSERT INTO login VALUES (?, ?, ?)",
                digest(secret),
                account,
                now.plus(LIFE).toEpochMilli());
        return secret;
    }

    /** Spends the secret, and returns the account that it was issued to. */
    public Optional<String> redeem(String secret, Instant now) {
        Optional<String> account = database.find(
                "SELECT account FROM login WHERE digest = ? AND expires >= ?",
                row -> row.getString(1),
                digest(secret),
                now.toEpochMilli());
        return account.filter(found -> database.update("DELETE FROM login WHERE digest = ?", digest(secret)) > 0);
    }

    void spendAll() {
        database.update("DELETE FROM login");
    }

    private static String digest(String secret) {
        return Blob.of(secret.getBytes(UTF_8)).digest();
    }
}
