package org.favorgrid.cli.rig;

import java.math.BigInteger;
import java.nio.file.Files;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.favorgrid.peer.lab.LabFolder;

/** Sets a lab up to serve its pages over HTTPS, with a self-signed certificate. */
public final class SelfSignedPages {
    private SelfSignedPages() {}

    /** Returns the pages' address. */
    @SuppressWarnings("JavaUtilDate") // Bouncy Castle takes nothing else
    public static String configure(LabFolder lab) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
        var name = new X500Name("CN=localhost");
        try (var chain = new JcaPEMWriter(Files.newBufferedWriter(lab.root().resolve("chain.pem")));
                var key = new JcaPEMWriter(Files.newBufferedWriter(lab.root().resolve("key.pem")))) {
            chain.writeObject(new JcaX509v3CertificateBuilder(
                            name,
                            BigInteger.ONE,
                            new Date(0),
                            Date.from(Instant.now().plusSeconds(3600)),
                            name,
                            keys.getPublic())
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
            key.writeObject(new JcaPKCS8Generator(keys.getPrivate(), null));
        }
        String address = "127.0.0.1:" + Rig.freePorts();
        Files.writeString(
                lab.settingsFile(),
                Files.readString(lab.settingsFile())
                        .replaceFirst(
                                "(?m)^web = .*",
                                "web = '" + address + "'\nweb_certificate = 'chain.pem'\nweb_key = 'key.pem'"));
        return "https://" + address;
    }
}
