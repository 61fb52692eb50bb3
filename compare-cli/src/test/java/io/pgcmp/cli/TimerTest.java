package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;

class TimerTest {
    @Test
    void noZoneSkipsTheTimersTime() throws IOException {
        String timer = Files.readString(Path.of("../deploy/systemd/pgcmp-audit.timer"));
        LocalTime time = LocalTime.parse(timer.replaceFirst("(?s).*OnCalendar=(\\S+).*", "$1"));
        assertThat(ZoneId.getAvailableZoneIds())
                .allMatch(zone -> LocalDate.of(2025, 1, 1)
                        .datesUntil(LocalDate.of(2026, 1, 1))
                        .noneMatch(day -> ZoneId.of(zone)
                                .getRules()
                                .getValidOffsets(day.atTime(time))
                                .isEmpty()));
    }
}
