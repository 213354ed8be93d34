package org.favorgrid.jobspec.condor;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.expr.Value;

/** Formats one number as C's printf does. Java's own formatter rounds twice, and its %g differs. */
final class Printf {
    private static final Pattern FORMAT =
            Pattern.compile("([^%]*+)%([-+ 0]*+)([0-9]{0,3})(?:\\.([0-9]{1,2}))?l{0,2}([diuxXofeEgG])([^%]*+)");

    private Printf() {}

    static String format(String format, Value value, boolean whole) {
        Matcher form = FORMAT.matcher(format);
        Require.that(form.matches(), SubmitValues.complaint(format, "a format with one number, such as %03d or %.2f"));
        BigDecimal exact = value instanceof Value.Int integer
                ? BigDecimal.valueOf(integer.value())
                : new BigDecimal(value.number().orElseThrow());
        BigDecimal number = whole ? exact.setScale(0, RoundingMode.DOWN) : exact;
        char kind = form.group(5).charAt(0);
        int precision = form.group(4) == null ? -1 : Integer.parseInt(form.group(4));
        String digits = digits(Character.toLowerCase(kind), number.abs(), precision);
        digits = Character.isUpperCase(kind) ? digits.toUpperCase(Locale.ROOT) : digits;
        String flags = form.group(2);
        String sign = number.signum() < 0 ? "-" : flags.contains("+") ? "+" : flags.contains(" ") ? " " : "";
        int width = form.group(3).isEmpty() ? 0 : Integer.parseInt(form.group(3));
        String padded = flags.contains("-")
                ? StringUtils.rightPad(sign + digits, width)
                : flags.contains("0")
                        ? sign + StringUtils.leftPad(digits, width - sign.length(), '0')
                        : StringUtils.leftPad(sign + digits, width);
        return form.group(1) + padded + form.group(6);
    }

    private static String digits(char kind, BigDecimal number, int precision) {
        int places = precision < 0 ? 6 : precision;
        return switch (kind) {
            case 'f' -> number.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
            case 'e' -> scientific(rounded(number, places + 1), places);
            case 'g' -> {
                int significant = Math.max(1, places);
                BigDecimal brief = rounded(number, significant).stripTrailingZeros();
                int exponent = brief.precision() - brief.scale() - 1;
                yield exponent < -4 || exponent >= significant
                        ? scientific(brief, brief.precision() - 1)
                        : brief.toPlainString();
            }
            default ->
                StringUtils.leftPad(
                        number.toBigInteger().toString(kind == 'x' ? 16 : kind == 'o' ? 8 : 10), precision, '0');
        };
    }

    private static BigDecimal rounded(BigDecimal number, int significant) {
        return number.round(new MathContext(significant, RoundingMode.HALF_EVEN));
    }

    private static String scientific(BigDecimal number, int places) {
        String format = "%." + places + "e";
        return String.format(Locale.ROOT, format, number);
    }
}
