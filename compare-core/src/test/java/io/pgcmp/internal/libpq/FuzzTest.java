package io.pgcmp.internal.libpq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.PgcmpException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parses only; nothing here connects. A longer run takes {@code -Dfuzz.rounds} and {@code -Dfuzz.seed}. */
class FuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 4000);
    private static final String MARK = "Zq";
    private static final List<String> PASSWORD_PIECES = List.of(
            "Zq", "Zq", "Zq", "12", "@", "/", "?", "#", ":", "&", "=", " ", "'", "\\", "%", "%41", ",", "[", "]", "+",
            ";", "\n", "é");
    private static final List<String> SYNTAX = List.of(
            "postgresql://",
            "jdbc:postgresql:",
            "//",
            "host=",
            "hostaddr=",
            "port=",
            "service=",
            "servicefile=",
            "ssl",
            "require_auth=",
            "connect_timeout=",
            "@",
            "/",
            "?",
            ":",
            "&",
            "=",
            " ",
            "'",
            "\\",
            "%",
            "%00",
            "%-1",
            ",",
            "[",
            "]",
            "::1",
            "a",
            "1",
            "99999999999",
            "\0",
            "\uD800",
            "\n",
            "!");
    private static final List<String> PLACES = List.of(
            "postgresql://u:$@h/d",
            "postgresql://u:$@h:1,[::1]:2?sslmode=require",
            "postgresql://u:$@/d?host=/run",
            "postgresql://h/d?password=$&user=u",
            "postgresql://h:1?password=$",
            "postgresql://u@h?sslpassword=$",
            "postgre://u:$@h/d",
            "jdbc:postgresql://h/d?user=u&password=$",
            "jdbc:postgresql://u:$@h/d",
            "jdbc:postgresql:d?password=$",
            "host=h password=$ dbname=d",
            "host=h password='$' dbname=d",
            "user= password=$",
            "postgresql://h/d&password=$",
            "postgresql://h/d?user=u;password=$",
            "host=h;password=$");

    private final Random random = new Random(Long.getLong("fuzz.seed", 1));
    private Home home;

    @BeforeEach
    void moveIn(@TempDir Path directory) {
        home = new Home(directory);
    }

    @Test
    void anUnescapedPasswordIsNeverShown() {
        for (int round = 0; round < ROUNDS * 4; round++) {
            String text = pick(PLACES).replace("$", join(PASSWORD_PIECES, 7));
            assertThat(shown(text)).as(text).doesNotContain(MARK);
        }
    }

    @Test
    void anEscapedPasswordArrivesWhole() {
        for (int round = 0; round < ROUNDS; round++) {
            String password = join(PASSWORD_PIECES, 7);
            String encoded = URLEncoder.encode(password, UTF_8);
            for (String text : List.of(
                    "postgresql://u:" + encoded.replace("+", "%20") + "@h/d",
                    "jdbc:postgresql://h/d?password=" + encoded,
                    "password='" + password.replaceAll("['\\\\]", "\\\\$0") + "' host=h")) {
                assertThat(home.settings(text).get(ConnectionKeyword.PASSWORD))
                        .as(text)
                        .isEqualTo(password);
            }
        }
    }

    @Test
    void anyTextIsAcceptedOrRefusedInWords() {
        for (int round = 0; round < ROUNDS; round++) {
            String text = pick(SYNTAX.subList(0, 8)) + join(SYNTAX, 8);
            assertThat(shown(text)).as(text).matches("(?s)(postgresql://|invalid connection settings for side 2).*");
        }
    }

    @Test
    void anyFileIsAcceptedOrRefusedWithoutShowingIt() {
        for (int round = 0; round < ROUNDS / 10; round++) {
            home.write(".pg_service.conf", "[a]\npassword=" + join(PASSWORD_PIECES, 12));
            assertThat(shown("service=a")).doesNotContain(MARK);
            Path file = home.write(".pgpass", join(PASSWORD_PIECES, 20) + "\nh:1:d:u:right");
            assertThat(PasswordFile.find(file, new HostEntry("h", "", 1), "d", "u"))
                    .isEqualTo("right");
        }
    }

    private String shown(String text) {
        try {
            Dsn dsn = home.parse(text);
            return dsn + " " + dsn.address();
        } catch (PgcmpException e) {
            return Home.everything(e);
        }
    }

    private String join(List<String> pieces, int most) {
        StringBuilder text = new StringBuilder();
        for (int left = 1 + random.nextInt(most); left > 0; left--) {
            text.append(pick(pieces));
        }
        return text.toString();
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
