import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.agent.builder.AgentBuilder.RedefinitionStrategy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.matcher.ElementMatchers;

/** Byte Buddy attaches to its own VM, changes a hot method, and changes it back. */
public class Advising {
    static class Doubler {
        static int apply(int x) { return 2 * x; }
    }

    static class OneMore {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) int result) { result++; }
    }

    static void sum() {
        long sum = 0;
        for (int i = 0; i < 20_000_000; i++) {
            sum += Doubler.apply(i & 1);
        }
        System.out.println(sum);
    }

    public static void main(String[] arguments) {
        sum();
        var transformer = new AgentBuilder.Default().disableClassFormatChanges()
            .with(RedefinitionStrategy.RETRANSFORMATION)
            .type(ElementMatchers.is(Doubler.class))
            .transform((builder, type, loader, module, domain) -> builder.visit(
                Advice.to(OneMore.class).on(ElementMatchers.named("apply"))))
            .installOn(ByteBuddyAgent.install());
        sum();
        transformer.reset(ByteBuddyAgent.install(), RedefinitionStrategy.RETRANSFORMATION);
        sum();
    }
}
