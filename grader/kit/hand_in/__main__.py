from grader.kit.hand_in import main

main()
