package org.favorgrid.protocol.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
    private static final Attributes WORKER = new Attributes(List.of(
            WorkerAttribute.of("OpSys", "LINUX"),
            WorkerAttribute.of("Memory", 4096),
            WorkerAttribute.of("matlab", true),
            WorkerAttribute.of("long", "a".repeat(1900))));

    /** Each value is the one that classad_eval of HTCondor 23.9 gives. */
    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '`', textBlock = """
            7/2 -> 3
            -7/2 -> -3
            -7%2 -> -1
            7.0/2 -> 3.5
            7.5%2 -> error
            1/0 -> error
            1.0/0 -> error
            1+2*3 -> 7
            2-3-4 -> -5
            1<<3|1 -> 9
            6&3^1 -> 3
            ~5 -> -6
            -8>>1 -> -4
            -8>>>60 -> 15
            true+1 -> 2
            true&false -> error
            !1 -> false
            !"a" -> error
            true==1 -> true
            undefined||true -> true
            undefined&&false -> false
            undefined&&true -> undefined
            false&&error -> false
            error||true -> error
            undefined||error -> error
            "a"&&true -> error
            "a"==1 -> error
            "a"=="A" -> true
            "a"<"B" -> true
            "a"=?="A" -> false
            1=?=1.0 -> false
            1==1.0 -> true
            0.0=?=-0.0 -> true
            {1}=?={1} -> error
            undefined=?=undefined -> true
            error is error -> true
            undefined isnt 1 -> true
            undefined+error -> error
            undefined?:3 -> 3
            error?:3 -> error
            undefined?1:2 -> undefined
            0?1:0?2:3 -> 3
            ifThenElse(0.0,1,2) -> 2
            isUndefined(nope) -> true
            member(1,{1.0,2}) -> true
            member("A",{"a"}) -> true
            stringListMember("b","a, b") -> true
            stringListMember("B","a,b") -> false
            stringListIMember("B","a,b") -> true
            stringListMember("a b","a b;c",";") -> true
            stringListMember("a",undefined) -> false
            regexp("^no.e[0-9]+$","node12") -> true
            regexp("A","a","i") -> true
            regexp("(","a") -> error
            regexp("a",undefined) -> undefined
            strcat("a",1,true) -> "a1true"
            substr("abcdef",2,3) -> "cde"
            substr("abcdef",-2) -> "ef"
            substr("abcdef",1,-1) -> "bcde"
            toLower("AB") -> "ab"
            size({1,2}) -> 2
            size(1) -> error
            int(-2.9) -> -2
            int("12x") -> 12
            real("1.5") -> 1.5
            floor(-2.5) -> -3
            floor(undefined) -> error
            ceiling(2.1) -> 3
            round(2.5) -> 2
            max({3,1.5}) -> 3.0
            min({3,1.5}) -> 1.5
            max({}) -> undefined
            max({1,"a"}) -> error
            """)
    void itAgreesWithHtCondor(String source, String value) {
        assertThat(value(source).literal()).isEqualTo(value);
    }

    @Test
    void namesAreTheWorkersWhateverTheirCase() {
        assertThat(value("opsys == \"linux\" && TARGET.MEMORY >= 4096 && matlab")
                        .isTrue())
                .isTrue();
        assertThat(value("{MY.Memory, gpus > 0, time()}").literal()).isEqualTo("{undefined, undefined, 1234}");
    }

    @Test
    void bindingLeavesOnlyTheWorkersNames() {
        Function<String, Optional<Expression>> own =
                name -> Optional.of(Expression.parse("1 + 2")).filter(unused -> name.equals("need"));

        Expression bound = Expression.parse("Memory > Need * MY.need && (TARGET.need && time() > 0)")
                .bind(own);

        assertThat(bound.conjuncts())
                .map(Expression::toString)
                .containsExactly("Memory > (1 + 2) * (1 + 2)", "TARGET.need", "time() > 0");
        assertThat(bound.attributes()).containsExactly("Memory", "need");
        assertThat(bound.readsTheTime()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '`', textBlock = """
            os = "linux" -> at column 4, '=' stands where it needs an operator such as && or ==; compare with ==
            os == 'linux' -> text goes in plain double quotes
            a and b -> write && or ||
            memory > 8GB -> at column 11, a number takes no unit
            (a || b -> the expression ends where it needs ')'
            a == "b -> the quote at column 6 is never closed
            regex("a", b) -> at column 1, regex is no function; did you mean `regexp`?
            substr("a") -> substr takes 2 or 3 arguments
            99999999999999999999 -> the number is too large
            1e999 -> the number is too large
            """)
    void aMistakeIsNamedWithItsPlace(String source, String message) {
        refused(source, message);
    }

    @Test
    void lengthAndDepthAreLimited() {
        assertThat(value("(".repeat(99) + "1" + ")".repeat(99)).literal()).isEqualTo("1");
        assertThat(value("x == 1 || ".repeat(800) + "matlab").isTrue()).isTrue();

        refused("1" + " ".repeat(Expression.MAX_CHARS), "limit of 8,192 characters");
        refused("1+".repeat(4000) + "1", "limit of 8,192 characters");
        for (String level : List.of("(", "!", "{", "int(", "1?1:", "1+1-")) {
            refused(level.repeat(1000) + "1", "limit of 100 levels");
        }
        // Each run of operators is shallow to read, but they add up to one deep tree.
        refused("(".repeat(45) + "1" + ("+1-1".repeat(24) + ")").repeat(45), "limit of 100 levels");
        Expression wide = Expression.parse("\"" + "x".repeat(5000) + "\"");
        assertThatThrownBy(() -> Expression.parse("a == a").bind(name -> Optional.of(wide)))
                .hasMessageContaining("limit of 8,192");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aHostileExpressionEndsAsAnError() {
        assertThat(value("regexp(\"(a+)+b\", long)").literal()).isEqualTo("false");
        assertThat(value("regexp(\"" + "(".repeat(1000) + ")".repeat(1000) + "\", \"\") && regexp(\"(|){400}\", \"\")")
                        .isTrue())
                .isTrue();
        assertThat(List.of(
                        "size(strcat(" + "long,".repeat(1000) + "long)) > 0",
                        "isError(strcat(" + "long,".repeat(1000) + "long))",
                        "regexp(\"((a{1000}){1000}){1000}\", \"a\")",
                        "regexp(\"" + "(".repeat(4000) + ")".repeat(4000) + "\", \"\")",
                        "regexp(\"" + "a?".repeat(4000) + "\", \"\")",
                        "regexp(\"\\x{1c80}\", \"a\", \"i\")",
                        "regexp(\"(?si:[a-\uFFFF])\", \"a\")",
                        "regexp(long, long)",
                        "stringListMember(\"b\", long, long)",
                        "stringListIMember(\"b\", long, long)"))
                .allSatisfy(source -> assertThat(value(source).literal()).isEqualTo("error"));
    }

    @Property(seed = "1", tries = 300)
    void whatItWritesReadsBackEqualAndEvaluatesAlike(@ForAll("sources") String source) {
        Expression expression = Expression.parse(source);
        Expression again = Expression.parse(expression.toString());
        Value value = expression.evaluate(WORKER, 1234);

        assertThat(again).isEqualTo(expression).hasSameHashCodeAs(expression);
        assertThat(again.evaluate(WORKER, 1234)).isEqualTo(value);
        assertThat(value(value.literal())).isEqualTo(value);
    }

    @Test
    void theLeastIntegerReadsBack() {
        var least = new Value.Int(Long.MIN_VALUE);

        assertThat(value(least.literal())).isEqualTo(least);
    }

    @Property(seed = "2", tries = 1000)
    void anyTextIsReadOrRefusedWithAReason(@ForAll("scraps") List<String> scraps) {
        Expression expression;
        try {
            expression = Expression.parse(String.join("", scraps));
        } catch (IllegalArgumentException e) {
            assertThat(e)
                    .isExactlyInstanceOf(IllegalArgumentException.class)
                    .hasMessageMatching("(?s).*(column|expression).*");
            return;
        }
        assertThat(value(expression.toString())).isEqualTo(expression.evaluate(WORKER, 1234));
    }

    @Provide
    Arbitrary<List<String>> scraps() {
        return Arbitraries.of(
                        "1 2.5 . e 1e999 a my MY. is \" \\ ( ) { } , ? : ! - = < > & | % int( regexp( \n \0 é \uD800"
                                .split(" ", -1))
                .list()
                .ofMaxSize(7);
    }

    @Provide
    Arbitrary<String> sources() {
        Arbitrary<String> leaves = Arbitraries.of(
                "0",
                "1",
                "7",
                "2.5",
                "1e-7",
                "9223372036854775807",
                "true",
                "undefined",
                "error",
                "Memory",
                "TARGET.OpSys",
                "MY.x",
                "\"a,B\"",
                "\"\\\"\\\\\\n\\d\"",
                "{}");
        Arbitrary<String> operators =
                Arbitraries.of("+ - * / % << >> >>> < <= == != =?= isnt & ^ | && || ?:".split(" ", -1));
        Arbitrary<String> forms = Arbitraries.of(
                "A O B",
                "(A) O B",
                "A O (B)",
                "-A",
                "!(A)",
                "A ? B : 1",
                "{A, B}",
                "strcat(A, B)",
                "member(A, {B})",
                "max({A, B})",
                "int(A)",
                "substr(A, B)",
                "stringListMember(A, B)");
        return Arbitraries.recursive(
                () -> leaves,
                inner -> Combinators.combine(forms, inner, operators, inner)
                        .as((form, a, operator, b) -> form.replace("A", "%1$s")
                                .replace("O", "%2$s")
                                .replace("B", "%3$s")
                                .formatted(a, operator, b)),
                0,
                4);
    }

    private static Value value(String source) {
        return Expression.parse(source).evaluate(WORKER, 1234);
    }

    private static void refused(String source, String message) {
        assertThatThrownBy(() -> Expression.parse(source))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}
